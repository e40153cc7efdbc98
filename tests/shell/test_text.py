import pytest

from tests.support.text import Text


@pytest.mark.parametrize("shown", ["140 of 140", "1,000 of 140", "1.0 of 140", "0 of 1400", "0 of 140,000"])
def test_an_assertion_cannot_pass_on_part_of_a_number(shown):
    assert "0 of 140" not in Text(shown)
    assert "0 of 140" in Text(f"{shown}, and then 0 of 140.")
