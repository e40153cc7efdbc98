import pytest
from pytest import approx

from matchmaking.models import BalanceDecision, Lobby, MatchWarning
from ratings.ledger import recalculation
from ratings.models import Player
from tests.support import example
from tests.support.history import command, derived_state, exported, ratings

LATER = 60 * 24 * 60


def teams(answer):
    return sorted([sorted(answer["team_1"]), sorted(answer["team_2"])])


def test_parties_in_and_the_closest_sides_out(example_history, server):
    answer = server.lobby("m", "ash", "birch", "cedar", "dune", minute=LATER)
    assert answer.keys() == {"match_id", "team_1", "team_2"}
    assert teams(answer) == [["ash", "cedar"], ["birch", "dune"]]


@pytest.mark.parametrize("minute", [3 * 24 * 60, LATER], ids=["in the middle of history", "after it"])
def test_the_record_holds_the_ratings_of_that_moment(example_history, server, minute):
    server.lobby("m", "ash birch", "cedar", "stranger", minute=minute)
    record = BalanceDecision.objects.get()
    shown = exported("--as-of", record.lobby.formed_at.isoformat())
    used = {
        Player.objects.get(pk=m.player).external_id: (m.rating, m.rd)
        for party in record.decision.parties
        for m in party
    }
    assert used == {name: approx((float(shown[name]["rating"]), float(shown[name]["rd"]))) for name in used}
    assert used["stranger"] == (1000, 200)
    assert used["ash"][0] == approx(1031.9319 if minute == LATER else 987.5576, abs=1e-4)


def test_asking_again_gives_the_same_answer_whatever_has_happened_since(example_history, server):
    first = server.lobby("m", "ash", "birch", "cedar", minute=LATER)
    server.call("lobbies/m/join", {"party": ["dune"]})
    command("seed_accounts", "--before", example.CUTOVER)
    assert server.lobby("m", "cedar", "birch", "ash", minute=0) == first
    assert BalanceDecision.objects.count() == 1


@pytest.mark.parametrize(
    "change", [{"parties": [["a", "b"], ["c"]]}, {"parties": [["a"], ["z"]]}, {"mode": "team_clash"}]
)
def test_a_different_lobby_under_a_known_id_is_a_conflict(server, change):
    lobby = {"match_id": "m", "mode": "dominion", "parties": [["a"], ["b"], ["c"]]}
    server.call("lobbies", lobby)
    assert server.post("lobbies", lobby | change).status_code == 409
    assert Player.objects.count() == 3


@pytest.mark.parametrize(
    ("mode", "parties", "reason"),
    [
        ("custom", ["a", "b"], "Custom Match"),
        ("free_for_all", ["a", "b"], "Free for all"),
        ("dominion", ["a b"], "one party"),
    ],
)
def test_some_lobbies_are_recorded_but_never_balanced(server, mode, parties, reason):
    answer, joined = server.lobby("m", *parties, mode=mode), server.call("lobbies/m/join", {"party": ["c"]})
    assert (answer["team_1"], answer["team_2"], joined["team"]) == (None, None, None)
    assert reason in answer["reason"] == joined["reason"]
    assert (Lobby.objects.count(), BalanceDecision.objects.count()) == (1, 0)


def test_late_joiners_fill_the_shorter_side_then_the_weaker(example_history, server):
    pair = 1 if "birch" in server.lobby("eu/1", "ash birch", "dune", minute=LATER)["team_1"] else 2
    sides = [
        server.call("lobbies/eu/1/join", {"party": party})["team"]
        for party in (["cedar"], ["x", "y"], ["cedar"])
    ]
    assert sides == [3 - pair, pair, 3 - pair]


@pytest.mark.parametrize(
    ("match_id", "party", "status"),
    [
        ("nowhere", ["c"], 404),
        ("%00", ["c"], 404),
        ("m", ["a", "c"], 409),
        ("m", ["a", "b"], 409),
        ("m", list(range(39)), 422),
    ],
)
def test_a_join_that_cannot_be_is_refused(server, match_id, party, status):
    server.lobby("m", "a", "b")
    assert server.post(f"lobbies/{match_id}/join", {"party": party}).status_code == status
    assert Player.objects.count() == 2


@pytest.mark.parametrize("lobby_first", [True, False])
def test_teams_that_ignored_the_proposal_get_a_warning(server, lobby_first):
    steps = [lambda: server.lobby("m", "a b", "c d"), lambda: server.result("m", "a c", "b d")]
    for step in steps if lobby_first else steps[::-1]:
        step()
    assert MatchWarning.objects.get().concern == "not_as_proposed"


def test_levels_from_a_server_set_the_starting_point(server):
    body = {
        "players": [
            {"player_id": 1234567890123456789, "player_name": "Ash", "mage_rank": 30, "class_mastery": 10}
        ]
    }
    assert server.call("players", body) == {"created": 1, "updated": 0, "unchanged": 0}
    assert server.call("players", body) == {"created": 0, "updated": 0, "unchanged": 1}
    assert ratings() == {"1234567890123456789": 1075}


def test_balancing_and_reporting_go_on_during_a_recalculation(example_history, server):
    def meanwhile(stage, *_):
        if stage == "Going live":
            server.lobby("m", "new", "newer", minute=LATER)
            assert server.result("m", "new", "newer", minute=LATER + 9) == ("accepted", "m")
            assert ratings()["new"] == approx(1078.80, abs=0.005)

    recalculation.recalculate(meanwhile)
    included = derived_state()
    command("recalculate")
    assert included == derived_state()
    assert ratings()["new"] == approx(1078.80, abs=0.005)


@pytest.mark.parametrize("ending", ["join", "leave", "substitute", "reroll", "cancel", "result"])
def test_a_lobby_whose_id_ends_like_a_call_can_be_read_and_finished(server, ending):
    server.lobby(f"eu/{ending}", "a", "b")
    assert server.get(f"lobbies/eu/{ending}").json()["state"] == "open"
    assert server.call(f"lobbies/eu/{ending}/result", {"winner": 1})["match_id"] == f"eu/{ending}"
    assert server.get(f"lobbies/eu/{ending}").json()["state"] == "finished"
