"""Where no index helps, a page searches the latest days. Nothing may fall between two such pages."""

import pytest

from elefrac_admin.web.lists import ListPage
from tests.support.markup import elements_of
from tests.support.pages import listed, text_of

A_DAY = 24 * 60
LOST = ["day-8-a", "day-5-b", "day-5-a", "day-0-a"]


@pytest.fixture
def nine_days(server):
    for day in range(9):
        for minute, name in enumerate("ab"):
            match_id, players = f"day-{day}-{name}", (f"{name}1", f"{name}2")
            server.lobby(match_id, *players, minute=day * A_DAY + minute)
            if match_id not in LOST:
                server.result(match_id, *players, minute=day * A_DAY + 15)


def stretches(client, query):
    """Follows each link to the days before."""
    while query:
        page = client.get(f"/inbox/lobbies/{query}")
        yield listed(page, str)
        links = [found.get("href", "") for _, found in elements_of(page) if "class" not in found]
        earlier = [link for link in links if "until=" in link and link.split("until=")[1][:10] not in query]
        query = earlier[0] if "Search the days before" in text_of(page) else None


def test_a_short_history_is_searched_at_once(nine_days, staff):
    assert list(stretches(staff, "?state=missing")) == [LOST]


def test_a_long_one_is_searched_a_stretch_at_a_time(nine_days, staff, monkeypatch):
    monkeypatch.setattr(ListPage, "most_tried", 2)

    assert list(stretches(staff, "?state=missing")) == [
        ["day-8-a"],
        ["day-5-b", "day-5-a"],
        [],
        [],
        ["day-0-a"],
    ]
    assert list(stretches(staff, "?state=missing&since=2026-03-06")) == [["day-8-a"], ["day-5-b", "day-5-a"]]
    assert [len(found) for found in stretches(staff, "?sort=-mode")] == [4, 4, 4, 4, 2]
    assert [len(found) for found in stretches(staff, "?mode=dominion")] == [18]
    assert "only what fits since 8 Mar 2026" in text_of(staff.get("/inbox/lobbies/?state=missing"))

    exported = staff.get("/inbox/lobbies/?state=missing&export=csv").getvalue().decode()
    assert [row.split(",")[2] for row in exported.splitlines()[1:]] == LOST
