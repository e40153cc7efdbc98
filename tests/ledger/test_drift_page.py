import pytest
from pytest import approx

from tests.support.pages import figures_of, text_of


def test_drift_covers_the_range_in_the_address(example_history, staff):
    response = staff.get("/drift/?since=2026-03-09&until=2026-03-10")
    mean = figures_of(response)[0]["data"][-1]
    assert mean["x"] == ["2026-03-09", "2026-03-10"]
    assert mean["y"][0] == approx((1027.4481 + 891.5339 + 1065.0662 + 1098.0119) / 4, abs=1e-3)
    assert "Biggest risers Player Change Matches Ash +39.9 1" in text_of(response)
    assert "A small sample" in text_of(response)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("since=2026-04-01&until=2026-03-01", "ends before it starts"),
        ("until=9999-12-31", "less than"),
        ("until=2020-01-01", "Nobody was active"),
    ],
)
def test_drift_explains_a_useless_range(example_history, staff, query, words):
    assert words in text_of(staff.get(f"/drift/?{query}"))
