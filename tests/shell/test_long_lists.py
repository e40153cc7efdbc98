"""SQLite limits a query's parameters and the depth of its conditions. No list of keys may meet either."""

import sqlite3

import pytest
from django.db import connection

from elefrac_admin.db.bulk import insert_rows
from elefrac_admin.db.lookups import with_related
from ratings.models import Match, Player
from tests.support.history import MINUTE, T0, import_matches, import_players
from tests.support.pages import listed


@pytest.fixture(autouse=True)
def usual_limit(db):
    """Debian builds SQLite with a far higher one than Python's own installers do."""
    if connection.vendor != "sqlite":
        yield
        return
    built_in = connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 32_766)
    yield
    connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, built_in)


def test_a_page_of_matches_and_its_file_hold_1200_players(staff):
    rows = (
        f"m{match},{(T0 + match * MINUTE).isoformat()},battle_royale,p{match}-{place},{place}\n"
        for match in range(20)
        for place in range(1, 61)
    )
    import_matches("match_id,played_at,mode,player_id,placement\n" + "".join(rows))
    assert len(listed(staff.get("/matches/"), str)) == 20
    assert len(staff.get("/matches/?export=csv").getvalue().splitlines()) == 21


def test_a_list_may_be_longer_than_the_limit():
    import_players("player_id\n007\n7\nother\n")
    key = Player.objects.get(external_id="7").pk
    ids, keys = ["007", None, *map("x{}".format, range(33_000))], [key, *range(-33_000, 0)]

    def found(players):
        return sorted(players.values_list("external_id", flat=True))

    assert found(Player.objects.filter(external_id__among=ids)) == ["007"]
    assert found(Player.objects.exclude(pk__among=keys)) == ["007", "other"]


def test_a_list_may_hold_dates():
    import_matches(
        "match_id,played_at,mode,player_id,team,result\n"
        + "".join(
            f"m{day},2026-03-0{day},dominion,{line}\n" for day in (1, 2) for line in ("a,1,win", "b,2,loss")
        )
    )
    assert Match.objects.get(played_on__among=["2026-03-02", "2026-03-09"]).external_id == "m2"


def test_over_a_thousand_rows_come_with_what_they_refer_to(django_assert_max_num_queries):
    people = Player.objects.bulk_create(Player(external_id=f"p{n}") for n in range(1200))
    Player.objects.bulk_create(Player(external_id=f"{p.external_id} too", merged_into=p) for p in people)
    with django_assert_max_num_queries(2):
        aliases = with_related(Player.objects.exclude(merged_into=None), "merged_into")
        assert {alias.merged_into.external_id for alias in aliases} == {p.external_id for p in people}


def test_a_players_file_may_repeat_more_stored_players_than_the_limit(monkeypatch):
    """The limit and the batches are scaled down, to keep this quick."""
    monkeypatch.setattr("elefrac_admin.db.bulk.ROWS_PER_STEP", 500)
    if connection.vendor == "sqlite":
        connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 1000)
    ids = [f"p{number}" for number in range(1200)]
    insert_rows(Player, ("external_id", "name", "discord_id", "tier"), ((id_, id_, "", "") for id_ in ids))
    assert "1,200 unchanged" in import_players("player_id\n" + "\n".join(ids) + "\n")
