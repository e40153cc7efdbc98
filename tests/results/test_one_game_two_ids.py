"""A game server reports a queue's game under an id of its own."""

from datetime import timedelta

import pytest
from django.utils import timezone

from ratings.models import Match
from tests.support.game_server import result_body
from tests.support.history import command


@pytest.fixture
def queued(server):
    command("add_queue", "q", "--side-size", 1)
    return [server.call("pickups/add", {"queue": "q", "player_id": who}) for who in "ab"][-1]["match_id"]


def scoreboard(server, winner, loser, minutes=0, match_id="own"):
    ended = timezone.now() + timedelta(minutes=minutes)
    answer = server.call("results", result_body(match_id, winner, loser) | {"played_at": ended.isoformat()})
    return answer["status"], answer["match_id"]


def name_the_winner(server, match_id, who):
    side = 1 if who in server.get(f"lobbies/{match_id}").json()["team_1"] else 2
    return server.call(f"lobbies/{match_id}/result", {"winner": side})["status"]


def test_it_finishes_the_open_game_and_a_rematch_is_another(server, queued):
    assert scoreboard(server, "a", "b") == ("refiled", queued)
    assert name_the_winner(server, queued, "a") == "duplicate"
    assert scoreboard(server, "b", "a", 1, "rematch") == ("accepted", "rematch")


def test_it_joins_a_winner_that_was_named_first(server, queued):
    name_the_winner(server, queued, "a")
    assert scoreboard(server, "b", "a", match_id="other way")[0] == "held"
    assert scoreboard(server, "a", "b") == ("refiled", queued)
    assert Match.objects.count() == 1
    command("verify")


def test_it_is_held_if_the_server_formed_a_lobby_too(server, queued):
    server.call("lobbies", {"match_id": "own", "mode": "dominion", "parties": [["a"], ["b"]]})
    name_the_winner(server, queued, "a")
    assert (scoreboard(server, "a", "b")[0], Match.objects.count()) == ("held", 1)


def test_a_later_game_or_other_players_are_left_alone(server, queued):
    assert scoreboard(server, "a", "c", match_id="with c") == ("accepted", "with c")
    name_the_winner(server, queued, "a")
    assert scoreboard(server, "a", "b", 20) == ("accepted", "own")
