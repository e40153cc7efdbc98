"""A wave is formed outside the lock, so anything may happen meanwhile."""

import pytest

from matchmaking.models import Lobby, Wave
from matchmaking.waves import receiving
from ratings.models import Match, PlayerRating
from tests.support.history import command
from tests.support.threads import together


def queue(players):
    tickets = [{"party": [player]} for player in players.split()]
    return {"wave_id": "w", "mode": "dominion", "side_size": 1, "tickets": tickets}


@pytest.fixture
def while_it_forms(transactional_db, monkeypatch):
    """Has another connection do something, once, in the middle of forming a wave."""

    def arrange(action):
        form_wave, waiting = receiving.form_wave, [action]

        def interrupted(*arguments):
            if waiting:
                together(waiting.pop())
            return form_wave(*arguments)

        monkeypatch.setattr(receiving, "form_wave", interrupted)

    return arrange


def test_a_result_is_rated_while_a_wave_forms(while_it_forms, server, monkeypatch):
    monkeypatch.setattr(receiving, "ACCOUNTS_AT_ONCE", 2)
    while_it_forms(lambda: server.result("m", "a", "b"))
    answer = server.call("waves", queue("a b c d e"))
    assert (len(answer["lobbies"]), Match.objects.count(), PlayerRating.objects.count()) == (2, 1, 5)
    assert "are right" in command("verify")[1]


@pytest.mark.parametrize(("other", "status"), [("a b c d", 200), ("a b", 409)])
def test_the_first_to_be_stored_under_an_id_stands(while_it_forms, server, other, status):
    while_it_forms(lambda: server.call("waves", queue(other)))
    assert server.post("waves", queue("a b c d")).status_code == status
    assert (Wave.objects.get().players, Lobby.objects.count()) == (
        len(other.split()),
        len(other.split()) // 2,
    )


def test_a_lobbys_id_that_is_taken_meanwhile_is_a_conflict(while_it_forms, server):
    while_it_forms(lambda: server.lobby("w-2", "x", "y"))
    assert "its lobby would be w-2" in server.post("waves", queue("a b c d")).json()["detail"]
    assert (Wave.objects.count(), Lobby.objects.count()) == (0, 1)
