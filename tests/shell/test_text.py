"""Many tests look for a count in what a command or a page says. They must fail when the count is another."""

from tests.support.history import import_players
from tests.support.pages import text_of


def test_a_count_is_not_found_inside_a_longer_one(staff):
    said = import_players("player_id\n" + "".join(f"p{number}\n" for number in range(1010)))
    assert [count for count in ("1,010", "010", "10", "0") if f"{count} new" in said] == ["1,010"]

    page = text_of(staff.get("/players/"))
    assert [count for count in ("1,010", "1,01", "1") if f"of {count}" in page] == ["1,010"]
