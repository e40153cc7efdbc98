"""SQLite plans without statistics, so a short history shows what it would do with a million matches."""

import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from matchmaking.models import Lobby, Pickup, Queue, ReceivedResult
from ratings.models import Match, MatchRating, Player
from tests.support.game_server import result_body
from tests.support.history import T0, as_file, command, import_matches, simulated, work_off_jobs

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="reads SQLite's plans")

# Every match of a generation, or of a mode.
ALL_OF_HISTORY = re.compile(r"INDEX (history|ratinghistory|match[a-z]*)_\w+ \((generation_id|mode)=\?\)")


@pytest.fixture
def last_match(db):
    import_matches(as_file([match.report for match in simulated(players=30, matches=40)]))
    return Match.objects.filter(mode="dominion", has_result=True).latest("played_at")


def reading_all_of_history(work):
    with CaptureQueriesContext(connection) as queries:
        work()
    asked = [query["sql"] for query in queries if query["sql"].startswith(("SELECT", "DELETE"))]
    assert asked
    with connection.cursor() as cursor:
        plans = {sql: str(cursor.execute(f"EXPLAIN QUERY PLAN {sql}").fetchall()) for sql in asked}
    return [sql for sql, plan in plans.items() if ALL_OF_HISTORY.search(plan) and not stops_early(sql, plan)]


def stops_early(sql, plan):
    """A mode's latest matches are read backwards along an index, with no sorting, as far as the limit."""
    return re.search(r"DESC LIMIT \d+$", sql) and "match_by_mode_and_time" in plan and "B-TREE" not in plan


def test_a_void_reads_only_what_it_reaches(last_match):
    def void():
        command("void_match", last_match.external_id, "--reason", "Lag")

    assert reading_all_of_history(void) == []


def test_a_late_result_reads_only_what_it_reaches(last_match, server):
    late = result_body("late", *Player.objects.values_list("external_id", flat=True)[:2])

    def report():
        server.call("results", late)
        work_off_jobs()

    assert reading_all_of_history(report) == []
    assert MatchRating.objects.get(match__external_id="late")


@pytest.mark.parametrize("address", ["/matches/{match}/", "/players/1/", "/cases/new/{match}/"])
def test_a_page_about_one_subject_reads_only_its_matches(last_match, admin, address):
    def visit():
        assert admin.get(address.format(match=last_match.pk)).status_code == 200

    assert reading_all_of_history(visit) == []


@pytest.mark.parametrize("column", ["gap", "-gap", "win_chance", "played_at", "-winner"])
def test_a_long_list_of_matches_is_sorted_along_an_index(last_match, admin, monkeypatch, column):
    monkeypatch.setattr("elefrac_admin.web.paging.Window.goes_on", True)
    with CaptureQueriesContext(connection) as queries:
        admin.get(f"/matches/?sort={column}")
    sorting = next(query["sql"] for query in queries if query["sql"].endswith("LIMIT 25"))

    with connection.cursor() as cursor:
        plan = str(cursor.execute(f"EXPLAIN QUERY PLAN {sorting}").fetchall())

    assert '"ratings_match"' in sorting
    assert "B-TREE FOR ORDER BY" not in plan


def steps_of(client, address):
    """Counts the hundreds of instructions that SQLite runs for a page, which no busy machine can change."""
    hundreds = []
    connection.connection.set_progress_handler(lambda: hundreds.append(1), 100)
    try:
        assert client.get(address).status_code == 200
    finally:
        connection.connection.set_progress_handler(None, 0)
    return len(hundreds)


def add_old_games(days, queue):
    """Each day has a lobby from the queue, and an accepted result."""
    games = {f"old-{day}": T0 - timedelta(days=day) for day in days}
    lobbies = Lobby.objects.bulk_create(Lobby(external_id=id_, formed_at=at) for id_, at in games.items())
    Pickup.objects.bulk_create(
        Pickup(queue=queue, lobby=lobby, side_size=1, state="rolled", opened_at=lobby.formed_at)
        for lobby in lobbies
    )
    ReceivedResult.objects.bulk_create(
        ReceivedResult(
            claimed_id=id_, filed_under=id_, status="accepted", record={}, played_at=at, received_at=at
        )
        for id_, at in games.items()
    )


def test_the_inbox_and_the_queues_cost_no_more_as_games_pile_up(server, admin, monkeypatch):
    for limit in (
        "elefrac_admin.web.lists.ListPage.most_tried",
        "elefrac_admin.web.paging.MOST_COUNTED",
        "matchmaking.inbox.delivery.MOST_COUNTED",
        "matchmaking.queues.views.queues.QueueList.most_tried",
    ):
        monkeypatch.setattr(limit, 60)
    server.lobby("game", "a", "b")
    server.result("game", "a", "b")
    lobby, queue = Lobby.objects.get(), Queue.objects.create(name="evening", mode="dominion", side_size=1)
    addresses = [
        lobby.get_absolute_url(),
        "/inbox/lobbies/?state=cancelled",
        "/inbox/lobbies/?state=missing&until=2026-02-20",
        "/inbox/lobbies/?sort=mode",
        "/inbox/results/?status=accepted",
        "/inbox/results/?rated=yes",
        "/inbox/results/?sort=status",
        f"/play/{lobby.pk}/",
        "/play/result/",
        "/pickups/?state=voided",
        "/pickups/?sort=queue",
        queue.get_absolute_url(),
    ]
    add_old_games(range(1, 100), queue)
    before = {address: steps_of(admin, address) for address in addresses}
    add_old_games(range(100, 2100), queue)

    growth = {address: steps_of(admin, address) - before[address] for address in addresses}

    # Reading each new row once would add sixty or more.
    assert {address: steps for address, steps in growth.items() if steps > 30} == {}
