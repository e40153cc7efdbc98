"""What a moderator is asked before a game or a result is saved, and taking a result back."""

import pytest
from django.test import Client
from pytest import approx

from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role
from matchmaking.models import Lobby, ReceivedResult
from ratings.models import Correction, Match
from tests.support.corrections import correct, decide, undo
from tests.support.game_server import result_body
from tests.support.games import shown_on
from tests.support.history import command, ratings
from tests.support.pages import say_yes, text_of

FOUR = {"mode": "dominion", "here": list("abcd")}
PAST = {"team_1": "a, b", "team_2": "c, d", "mode": "dominion", "winner": 1, "may_add": "on"}


@pytest.fixture
def one(client_for):
    return client_for(Role.MODERATOR)


@pytest.fixture
def other(db):
    user, client = User.objects.create(username="other"), Client()
    user.assign_role(Role.MODERATOR)
    user.save()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def play(client, winner=1, address="/play/", players=FOUR, **details):
    game = client.post(address, players).url
    assert client.post(f"{game}act/", {"winner": winner} | details).status_code == 302
    return game


def next_after(game):
    return f"/play/?after={game.split('/')[2]}"


def take_back(client):
    result = ReceivedResult.objects.filter(entered_by__isnull=False).latest("pk")
    return text_of(client.post(f"/corrections/take-back/{result.pk}/", follow=True))


def test_two_moderators_who_start_the_same_game_are_led_to_one(one, other):
    following = next_after(play(one))
    game = one.post(following, FOUR).url
    assert other.post(following, FOUR | {"here": list("dcba")}).url == game
    one.post(f"{game}act/", {"winner": 1})
    assert "This lobby is finished" in text_of(other.post(f"{game}act/", {"winner": 1}))
    assert Match.objects.count() == 2


@pytest.mark.parametrize("from_the_last_game", [True, False])
def test_the_slower_moderator_is_asked_and_a_rematch_takes_one_more_tap(one, other, from_the_last_game):
    following = next_after(play(one))
    play(one, address=following)
    asked = other.post(following if from_the_last_game else "/play/", FOUR)
    assert ("Is this a rematch?" in text_of(asked), Lobby.objects.count()) == (True, 2)
    assert "No result yet" in text_of(say_yes(other, asked))


def test_other_ticks_after_going_back_replace_the_game_only_when_told_to(one):
    one.post("/play/", FOUR)
    asked = one.post("/play/", FOUR | {"here": list("abce")})
    assert ("Going on calls it off" in text_of(asked), Lobby.objects.count()) == (True, 1)
    say_yes(one, asked)
    assert list(Lobby.objects.order_by("pk").values_list("cancelled", flat=True)) == [True, False]
    assert "has a in it" in text_of(one.post("/play/", FOUR | {"here": list("awxy")}))


def test_the_same_result_five_minutes_apart_is_asked_about(one):
    first = PAST | {"played_at": "2026-03-01T20:00", "team_1_score": 3, "team_2_score": 1}
    one.post("/play/result/", first)
    turned = PAST | {"team_1": "D, c", "team_2": "a, b", "winner": 2, "played_at": "2026-03-01T20:05"}
    asked = one.post("/play/result/", turned)
    assert ("5 minutes apart. Is this a rematch?" in text_of(asked), Match.objects.count()) == (True, 1)
    say_yes(one, asked)
    for another in ({"played_at": "2026-03-01T19:34", "team_2_score": 2}, {"played_at": "2026-03-01T22:00"}):
        one.post("/play/result/", first | another)
    assert Match.objects.count() == 4


def test_a_result_that_belongs_to_an_open_game_is_asked_about_both_ways(one, other):
    game = one.post("/play/", FOUR).url
    asked = other.post("/play/result/", PAST)
    assert "which waits for its result" in text_of(asked)
    say_yes(other, asked)
    assert "These players got a result just now" in text_of(one.post(f"{game}act/", {"winner": 1}))
    assert Match.objects.count() == 1


def test_a_winner_against_the_score_is_asked_about_and_no_winner_is_the_default(one):
    assert one.get("/play/result/").context["form"]["winner"].field.choices[0][0] == ""
    game, scores = one.post("/play/", FOUR).url, {"winner": 1, "team_1_score": 1, "team_2_score": 3}
    assert "the score is 1 to 3" in text_of(one.post("/play/result/", PAST | scores | {"team_1": "x"}))
    asked = one.post(f"{game}act/", scores)
    assert ("side 1 won, but the score is 1 to 3" in text_of(asked), Match.objects.count()) == (True, 0)
    assert "Side 1 won, 1 to 3" in text_of(say_yes(one, asked))


def test_a_side_that_quit_is_asked_about_before_it_is_saved(one):
    game = one.post("/play/", FOUR).url
    (_, losers), _ = shown_on(one.get(game))
    asked = one.post(f"{game}act/", {"winner": 1, "left": sorted(losers)})
    assert "the winners get nothing. A surrender is a loss" in text_of(asked)
    assert (asked.content.count(b" checked>"), Match.objects.count()) == (2, 0)
    say_yes(one, asked)
    assert max(ratings().values()) == approx(1000)


@pytest.mark.parametrize("fault", [{"duration": "soon"}, {"seen": 9}, {"team_2_score": ""}])
def test_an_error_keeps_the_typed_score_and_map(one, fault):
    game = one.post("/play/", FOUR).url
    typed = {"winner": 1, "team_1_score": 250, "team_2_score": 100, "map": "Frost Hollow"}
    page = one.post(f"{game}act/", typed | fault).content
    assert (b'value="250"' in page, b'value="Frost Hollow"' in page, Match.objects.count()) == (True, True, 0)


def test_two_players_trade_sides_and_nobody_else_moves(one):
    game = one.post("/play/", FOUR | {"party-a": "A", "party-b": "A"}).url
    before, _ = shown_on(one.get(game))
    page = one.post(f"{game}act/", {"action": "trade", "going": "a", "coming": "c"}, follow=True)
    assert shown_on(page)[0] == [side ^ set("ac") for side in before]
    assert "a and c traded sides" in text_of(page)
    refused = one.post(f"{game}act/", {"action": "trade", "going": "a", "coming": "d"})
    assert "one player from each side" in text_of(refused)


@pytest.mark.parametrize("winner", [1, 2])
def test_a_tap_is_taken_back_as_a_correction_and_the_game_is_played_on(one, admin, winner):
    game = play(one, players=FOUR | {"here": ["a", "b"]}, played_at="2026-03-01T20:00")
    assert "Take back the result" in text_of(one.get(game))
    assert "No result yet" in take_back(one)
    assert (Match.objects.count(), set(ratings().values())) == (0, {1000})
    correction = Correction.objects.get(kind="take_back", state="applied", proposed_by__username="moderator")
    assert "no longer counts" not in take_back(one)

    page = one.post(f"{game}act/", {"winner": winner, "played_at": "2026-03-01T20:00"}, follow=True)
    (sides, won) = shown_on(page)
    assert (won, ratings()[sides[winner - 1].pop()]) == (winner, approx(1078.80, abs=0.005))
    assert "has been given a result since" in text_of(decide(admin, correction, "preview"))
    command("verify")


def test_an_admin_can_put_back_what_was_taken_back(one, admin):
    one.post("/play/result/", PAST)
    before = ratings()
    take_back(one)
    undo(admin, Correction.objects.get())
    assert (ratings(), Match.objects.count()) == (before, 1)
    command("verify")


@pytest.mark.parametrize("obstacle", ["someone else", "too late", "voided", "scoreboard", "same call"])
def test_only_a_fresh_result_that_is_ones_own_alone_is_taken_back(one, other, admin, server, clock, obstacle):
    (winners, losers), _ = shown_on(one.get(play(one)))
    match = Match.objects.get()
    if obstacle == "too late":
        clock.move(minutes=10, seconds=1)
    elif obstacle == "voided":
        correct(admin, "void", match.external_id)
    elif obstacle == "same call":
        server.call(f"lobbies/{match}/result", {"winner": 1})
    elif obstacle == "scoreboard":
        body = result_body(match.external_id, " ".join(winners), " ".join(losers))
        server.call("results", body | {"played_at": match.played_at.timestamp() + 5})
    assert "is taken back" not in take_back(other if obstacle == "someone else" else one)
    assert (Match.objects.count(), Correction.objects.filter(kind="take_back").count()) == (1, 0)
