"""SQLite limits a query's parameters and the depth of its conditions. No list of keys may meet either."""

import sqlite3

import pytest
from django.db import connection
from django.db.models import F, prefetch_related_objects

from ratings.models import Participant, Player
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

    assert found(Player.objects.filter(external_id__in=ids)) == ["007"]
    assert found(Player.objects.exclude(pk__in=keys)) == ["007", "other"]
    assert found(Player.objects.filter(pk__in=[F("pk"), *keys[:6000]])) == ["007", "7", "other"]

    lines = [Participant(player_id=key) for key in keys]
    prefetch_related_objects(lines, "player")
    assert lines[0].player.external_id == "7"
