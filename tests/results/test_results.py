import json
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from elefrac_admin.jobs.models import Job
from matchmaking.models import ReceivedResult
from matchmaking.results.intake import file_abandoned_results
from ratings.models import Match, MatchRating, Player, PlayerRating
from tests.support.game_server import body_of, result_body
from tests.support.history import (
    HEADER,
    MINUTE,
    T0,
    command,
    derived_state,
    game,
    import_matches,
    played_in_order,
    simulated,
    work_off_jobs,
)
from tests.support.sites import POSTGRESQL
from tests.support.threads import together


def live_rating(player_id):
    return PlayerRating.objects.get(player__external_id=player_id).rating


def test_a_result_with_no_lobby_is_stored_as_sent_and_rated_at_once(server):
    sent = json.dumps(result_body("m", "a", "b") | {"chat": [{"from": "b"}], "map": "Ruins"}, indent=1)
    assert server.call("results", sent) == {"match_id": "m", "status": "accepted", "ignored": ["chat"]}
    assert ReceivedResult.objects.get().body == sent
    assert (live_rating("a"), Job.objects.count()) == (approx(1078.80, abs=0.005), 0)


def test_a_result_sent_twice_at_once_is_rated_once(transactional_db, server):
    answers = together(*[lambda: server.result("m", "a", "b")] * 4)
    assert sorted(answers) == [("accepted", "m")] + [("duplicate", "m")] * 3
    assert live_rating("a") == approx(1078.80, abs=0.005)


def test_a_retry_may_be_spelled_differently(server):
    body = result_body("m", "a c", "b")
    server.call("results", body)
    respelled = body | {
        "players": body["players"][::-1],
        "mode": "Dominion",
        "played_at": (T0 + 15 * MINUTE).timestamp(),
    }
    assert server.call("results", respelled)["status"] == "duplicate"


def test_a_result_that_was_imported_is_a_duplicate(server):
    import_matches(HEADER + game("m", "a", "b", 15 * MINUTE))
    assert server.result("m", "a", "b") == ("duplicate", "m")


def test_a_burst_of_late_results_costs_one_replay(server):
    server.result("2-loss", "c", "a")
    server.result("1-win", "a", "b")
    for number in range(5):
        server.result(f"other-{number}", "x", "y", minute=30 - number)
    work_off_jobs()
    assert Job.objects.values_list("kind", "status").get() == ("replay", "succeeded")
    assert live_rating("a") == approx(999.47, abs=0.005)


def test_offsets_decide_the_order(server):
    server.call("results", result_body("loss", "c", "a") | {"played_at": "2026-03-01T19:00:00Z"})
    server.call("results", result_body("win", "a", "b") | {"played_at": "2026-03-01T20:00:00+02:00"})
    work_off_jobs()
    assert played_in_order("a")[0] == "win"


def test_a_rename_keeps_the_win(server):
    for number, name in enumerate(["Old", "New"]):
        body = result_body(f"m{number}", "a", f"rival{number}", minute=number)
        body["players"][0]["player_name"] = name
        server.call("results", body)
    assert Player.objects.matching("old").get() == Player.objects.matching("new").get()
    assert PlayerRating.objects.get(player__name="New").matches == 2


def test_a_roster_alone_is_not_rated_and_its_result_completes_it(server):
    assert server.result("m", "a", "b", results=(None, None)) == ("accepted", "m")
    assert (MatchRating.objects.get().unrated, live_rating("a")) == ("no_result", 1000)
    assert server.result("m", "b", "a", minute=20) == ("accepted", "m")
    assert server.result("m", "b", "a", results=(None, None)) == ("duplicate", "m")
    assert (MatchRating.objects.get().unrated, live_rating("a")) == ("", approx(921.20, abs=0.005))


def test_a_different_result_for_a_match_is_held(server):
    server.result("m", "a", "b")
    assert [server.result("m", "b", "a") for _ in range(2)] == [("held", "m")] * 2
    assert live_rating("a") == approx(1078.80, abs=0.005)


@pytest.mark.parametrize(
    ("winners", "losers", "status"),
    [
        ("a b", "c d", "accepted"),
        ("a b", "c", "accepted"),
        ("a b +e +f", "c +g", "accepted"),
        ("a b e", "c d f", "accepted"),
        ("a b", "c e", "accepted"),
        ("a b", "y z", "held"),
        ("w x", "y z", "held"),
        ("+w +x", "+y +z", "held"),
    ],
)
def test_a_scoreboard_must_fit_its_lobby_allowing_for_leavers_and_late_joiners(
    server, winners, losers, status
):
    server.lobby("m", "a", "b", "c", "d")
    assert server.result("m", winners, losers) == (status, "m")
    assert Match.objects.exists() == (status == "accepted")


@pytest.mark.parametrize(
    ("others", "answer"),
    [
        ([{"minute": 5}], ("refiled", "other-0")),
        ([{"minute": -105}], ("refiled", "other-0")),
        ([{"minute": -106}], ("held", "m")),
        ([{"minute": 20}], ("held", "m")),
        ([{"mode": "team_clash"}], ("held", "m")),
        ([{"minute": -20}, {"minute": 0}], ("held", "m")),
        ([{"minute": -200}, {"minute": 0}], ("refiled", "other-1")),
    ],
    ids=[
        "one fits",
        "two hours old",
        "older",
        "formed later",
        "other mode",
        "back to back",
        "only one in time",
    ],
)
def test_a_strangers_scoreboard_is_refiled_only_where_exactly_one_lobby_fits(server, others, answer):
    server.lobby("m", "a", "b", "c", "d")
    for number, details in enumerate(others):
        server.lobby(f"other-{number}", "w", "x", "y", "z", **details)
    assert server.result("m", "w x", "y z") == answer
    assert server.result("m", "a b", "c d") == ("accepted", "m")


def test_a_lobby_with_a_result_takes_no_other(server):
    server.lobby("m", "a", "b")
    server.lobby("other", "y", "z")
    server.result("other", "y", "z", minute=5)
    assert server.result("m", "z", "y") == ("held", "m")


def test_a_stale_id_is_noticed_when_most_of_the_players_stayed_on(server):
    server.lobby("old", "a", "b", "c", "d", minute=-20)
    server.lobby("new", "a", "b", "c", "e")
    assert server.result("old", "a b", "c e") == ("refiled", "new")


def test_a_game_counts_once_however_many_ids_it_is_sent_under(server):
    for match_id in ("m", "n"):
        server.lobby(match_id, "a", "b")
    assert server.result("m", "y", "z") == ("held", "m")
    server.lobby("home", "y", "z")
    assert server.result("n", "y", "z") == ("refiled", "home")
    assert [server.result(match_id, "y", "z") for match_id in ("m", "n", "home")] == [
        ("duplicate", "home")
    ] * 3
    assert live_rating("y") == approx(1078.80, abs=0.005)


def test_a_result_that_cannot_be_filed_is_kept_and_filed_later(server, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("matchmaking.results.intake.rate_if_latest", lambda *_: 1 / 0)
        assert server.result("m", "a", "b") == ("held", "m")
    assert not Match.objects.exists()
    ReceivedResult.objects.update(received_at=timezone.now() - timedelta(minutes=1))
    file_abandoned_results()
    assert live_rating("a") == approx(1078.80, abs=0.005)


@settings(max_examples=4 if POSTGRESQL else 8)
@given(seed=st.integers(0, 999), random=st.randoms(use_true_random=False))
def test_results_in_any_order_end_at_a_clean_replay(server, seed, random):
    reports = [match.report for match in simulated(players=12, matches=20, seed=seed)]
    with transaction.atomic():
        command("seed_accounts", "--before", reports[4].played_at.isoformat())
        for report in random.sample(reports * 2, 40):
            server.call("results", body_of(report))
            if random.random() < 0.2:
                work_off_jobs()
        work_off_jobs()
        command("inflate_rd")
        live = derived_state()
        command("recalculate")
        assert (len(live["matches"]), live) == (20, derived_state())
        transaction.set_rollback(True)


def test_a_game_first_sent_under_a_mistyped_id_is_not_rated_again(server):
    server.lobby("m", "a", "b")
    assert [server.result(match_id, "a", "b") for match_id in ("typo", "m")] == [
        ("accepted", "typo"),
        ("duplicate", "typo"),
    ]


def test_ids_come_back_exactly_as_sent(server):
    answer = server.lobby("'=m", "'=a", "'-b")
    assert (answer["match_id"], sorted(answer["team_1"] + answer["team_2"])) == ("'=m", ["'-b", "'=a"])
