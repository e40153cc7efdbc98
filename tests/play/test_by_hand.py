import pytest
from pytest import approx

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.staff.roles import Role
from matchmaking.models import Lobby, ReceivedResult
from ratings.models import Match, Player
from tests.support.corrections import correct
from tests.support.history import T0, ratings
from tests.support.pages import say_yes, text_of

PAST = {"team_1": "Ash", "team_2": "Birch", "mode": "dominion", "winner": 1, "played_at": "2026-03-01T20:00"}


@pytest.fixture
def moderator(client_for):
    return client_for(Role.MODERATOR)


def test_a_past_result_is_typed_in_audited_and_corrected(moderator, admin):
    assert "Nobody goes by Ash, Birch" in text_of(moderator.post("/play/result/", PAST))
    moderator.post("/play/result/", PAST | {"may_add": "on", "duration": "12:34"})
    assert ratings() == approx({"Ash": 1078.80, "Birch": 921.20}, abs=0.005)
    match = Match.objects.get()
    assert (match.played_at, match.duration, ReceivedResult.objects.get().sender) == (
        T0,
        754,
        "moderator (by hand)",
    )
    assert AuditEntry.objects.filter(action="Entered a result", user__username="moderator").exists()
    asked = moderator.post("/play/result/", PAST | {"team_1": "ASH"})
    assert "Repeats a stored game" in text_of(say_yes(moderator, asked))
    correct(admin, "edit", match.external_id, winner=2)
    assert ratings()["Birch"] == approx(1078.80, abs=0.005)


def test_a_second_tab_cannot_name_a_winner_of_teams_that_it_has_not_seen(moderator):
    game = moderator.post("/play/", {"mode": "dominion", "here": list("abcd")}).url
    moderator.post(f"{game}act/", {"action": "reroll", "seen": 0})
    assert "The lobby has changed" in text_of(
        moderator.post(f"{game}act/", {"winner": 1, "seen": 0}, follow=True)
    )
    assert not Match.objects.exists()
    moderator.post(f"{game}act/", {"winner": 1, "seen": 1})
    assert "This lobby is finished" in text_of(
        moderator.post(f"{game}act/", {"winner": 2, "seen": 1}, follow=True)
    )
    assert ReceivedResult.objects.count() == 1


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ({"here": ["a"]}, "Tick at least two"),
        ({"here": ["a", "A"]}, "a is there twice"),
        ({"here": ["a", "b"], "party-a": "A", "party-b": "A"}, "one party cannot be split"),
    ],
)
def test_a_game_that_cannot_be_played_keeps_its_ticks(moderator, sent, cause):
    page = moderator.post("/play/", {"mode": "dominion"} | sent)
    assert cause in text_of(page)
    assert page.content.count(b" checked>") == len(sent["here"])
    assert (Lobby.objects.count(), Player.objects.count()) == (0, 0)
