"""PostgreSQL plans from statistics, so these tests give it a history that is long enough to matter."""

from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from elefrac_admin.db.bulk import insert_rows, refresh_statistics
from matchmaking.inbox.delivery import missing_lobbies
from matchmaking.models import Lobby
from ratings.models import Match

pytestmark = pytest.mark.skipif(connection.vendor != "postgresql", reason="reads PostgreSQL's plans")


def test_the_latest_lobbies_are_looked_up_without_reading_every_match(db):
    now = timezone.now()
    games = [(f"game-{n}", now - timedelta(hours=5 + n), "dominion") for n in range(10_000)]
    insert_rows(
        Match,
        ("external_id", "played_at", "mode", "has_result", "pvp_stats", "fingerprint"),
        [(*game, True, True, "") for game in games[1:]],
    )
    insert_rows(
        Lobby,
        ("external_id", "formed_at", "mode", "unbalanced_because", "written_off"),
        [(*game, "", False) for game in games],
    )
    refresh_statistics(Match, Lobby)

    latest = missing_lobbies().filter(formed_at__gte=now - timedelta(hours=100))

    assert [lobby.external_id for lobby in latest] == ["game-0"]
    assert "Seq Scan on ratings_match " not in latest.explain()


@pytest.mark.parametrize(("options", "cost"), [("", "1.1"), ("-c random_page_cost=3", "3")])
def test_the_cost_of_a_lookup_is_lowered_unless_an_admin_has_set_it(db, options, cost):
    other = connection.copy()
    other.settings_dict["OPTIONS"]["options"] = options
    other.connect()
    with other.connection as opened:
        assert opened.execute("SHOW random_page_cost").fetchone() == (cost,)


def test_no_plan_is_compiled(db):
    other = connection.copy()
    other.settings_dict["OPTIONS"]["options"] = "-c jit=on"
    other.connect()
    with other.connection as opened:
        assert opened.execute("SHOW jit").fetchone() == ("off",)
