from datetime import date
from html import escape

import pytest
from pytest import approx

from elefrac_admin.audit.models import AuditEntry
from matchmaking.demo.community import ensure_community
from matchmaking.inbox.delivery import measure_delivery
from matchmaking.models import Lobby, ReceivedResult
from ratings.ledger.signals import history_changed
from ratings.models import Match, RatingHistory
from tests.support.history import command, derived_state, ratings
from tests.support.pages import listed, text_of


@pytest.fixture
def held(server):
    """Two games of the same pair, both sent under a stranger's id."""
    server.lobby("wrong", "y", "z")
    server.lobby("first", "a", "b", minute=-30)
    server.lobby("second", "a", "b", minute=0)
    server.lobby("partly", "a", "x", minute=5)
    assert (
        server.result("wrong", "a", "b", minute=10)[0]
        == server.result("wrong", "b", "a", minute=20)[0]
        == "held"
    )
    return list(ReceivedResult.objects.order_by("pk").values_list("pk", flat=True))


def act(admin, action, chosen=(), **targets):
    fields = {
        f"target-{key}": target for key, target in zip(chosen, targets.get("targets", ()), strict=False)
    }
    return text_of(
        admin.post("/inbox/act/", {"action": action, "chosen": list(chosen), **fields}, follow=True)
    )


def statuses():
    return list(ReceivedResult.objects.order_by("pk").values_list("status", flat=True))


def test_candidates_are_ranked_with_a_reason_each(held, staff):
    response = staff.get("/inbox/")
    card = response.context["cards"][0]
    assert [candidate.roster.match_id for candidate in card["candidates"]] == [
        "second",
        "first",
        "partly",
        "wrong",
    ]
    assert card["suggested"] is None
    assert (
        "1 of its 2 players are on the scoreboard, with 1 from outside it. It dates from 5 min before"
        in text_of(response)
    )


def test_filing_in_bulk_replays_once_and_can_be_undone(held, admin):
    before, replays = derived_state(), []

    def count_replay(**_):
        replays.append(1)

    history_changed.connect(count_replay)
    assert "Filed 2 results" in act(admin, "file", held, targets=["under:first", "under:second"])
    assert (len(replays), RatingHistory.objects.count()) == (1, 2)
    assert AuditEntry.objects.filter(action="Filed a result").count() == 2

    act(admin, "undo", held)
    command("recover_results")
    assert (derived_state(), statuses()) == (before, ["held", "held"])


@pytest.mark.parametrize(
    ("targets", "cause"),
    [(["under:first", "under:first"], "nothing was filed"), (["", "under:first"], "Choose a match")],
)
def test_a_bulk_filing_with_a_fault_files_nothing(held, admin, targets, cause):
    assert cause in act(admin, "file", held, targets=targets)
    assert (statuses(), Match.objects.count()) == (["held", "held"], 0)


def test_a_result_can_be_a_match_of_its_own(held, admin):
    act(admin, "file", held, targets=["new", "new"])
    assert sorted(map(str, Match.objects.all())) == ["wrong~2", "wrong~3"]


def test_a_discarded_result_is_kept_and_a_retry_does_not_revive_it(held, admin, server):
    act(admin, f"discard:{held[0]}")
    assert server.result("wrong", "a", "b", minute=10)[0] == "duplicate"
    assert "no longer held" in act(admin, f"discard:{held[0]}")
    act(admin, f"undo:{held[0]}")
    assert statuses() == ["held", "held"]


def test_a_contradicting_result_can_replace_the_stored_one_and_give_it_back(server, admin):
    server.result("m", "a", "b")
    server.result("m", "b", "a")
    before, key = derived_state()["history"], ReceivedResult.objects.get(status="held").pk
    assert "Replaces its result" in text_of(admin.get("/inbox/"))

    act(admin, "file", [key], targets=["under:m"])
    assert ratings()["a"] == approx(921.20, abs=0.005)
    assert statuses() == ["held", "filed"]
    act(admin, "undo", [key])
    assert (derived_state()["history"], statuses()) == (before, ["accepted", "held"])


def test_an_automatic_refiling_is_listed_and_can_be_undone(server, admin):
    server.lobby("wrong", "y", "z")
    server.lobby("home", "a", "b")
    server.result("wrong", "a", "b")
    assert "moved here from wrong" in text_of(admin.get(Match.objects.get().get_absolute_url()))

    act(admin, "undo", listed(admin.get("/inbox/results/?undoable=yes"), lambda result: result.pk))
    assert (ratings()["a"], statuses(), Match.objects.count()) == (1000, ["held"], 0)


def test_lobbies_without_a_result_are_missing_until_written_off(server, admin):
    server.lobby("lost", "a", "b")
    server.lobby("played", "c", "d")
    server.lobby("custom", "e", "f", mode="custom")
    server.call("lobbies", {"match_id": "playing", "mode": "dominion", "parties": [["g"], ["h"]]})
    server.result("played", "c", "d")
    assert listed(admin.get("/inbox/lobbies/?state=missing"), str) == ["lost"]
    assert measure_delivery() == (4, 1, 1, 0, 1, None)

    lost = [Lobby.objects.get(external_id="lost").pk]
    act(admin, "write-off", lost)
    assert measure_delivery().missing == 0
    act(admin, "expect", lost)
    assert measure_delivery().missing == 1


def test_a_busy_site_counts_its_latest_days_and_says_so(server, staff, monkeypatch):
    monkeypatch.setattr("matchmaking.inbox.delivery.MOST_COUNTED", 1)
    for day in (1, 2, 3):
        server.lobby(f"lost{day}", "a", "b")
        Lobby.objects.filter(external_id=f"lost{day}").update(formed_at=f"2026-03-0{day}T12:00Z")

    assert measure_delivery() == (2, 0, 0, 0, 2, date(2026, 3, 2))
    assert "Missing 2 since 2 Mar 2026" in text_of(staff.get("/"))
    link = "/inbox/lobbies/?state=missing&since=2026-03-02"
    assert all(escape(link) in staff.get(page).text for page in ("/", "/inbox/"))
    assert listed(staff.get(link), str) == ["lost3", "lost2"]
    assert len(listed(staff.get("/inbox/lobbies/?state=missing"), str)) == 3


@pytest.mark.one_database
def test_the_demo_has_work_in_its_inbox(db):
    ensure_community(players=60, matches=120)
    assert (statuses().count("held"), statuses().count("refiled"), measure_delivery().missing) == (2, 1, 2)


def test_undoing_a_refiling_holds_its_copies_too(server, admin):
    server.lobby("wrong", "y", "z")
    server.lobby("home", "a", "b")
    assert [server.result(match_id, "a", "b")[0] for match_id in ("wrong", "home")] == [
        "refiled",
        "duplicate",
    ]
    act(admin, "undo", [ReceivedResult.objects.earliest("pk").pk])
    assert statuses() == ["held", "held"]
