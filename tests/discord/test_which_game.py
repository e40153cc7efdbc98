"""A report rates the game that was meant, once, and nobody can dodge it."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from elefrac_admin.audit.services import Actor
from matchmaking.models import Case, Claim, Lobby, Offer, Pickup, Queue, ReceivedResult
from matchmaking.queues.editing import edit_queue
from ratings.models import Match
from tests.support.discord import TRUSTEES, buttons_of, user_id
from tests.support.game_server import result_body
from tests.support.pages import text_of

FOUR = ["Ash", "Birch", "Cedar", "Dune"]


def next_game(discord):
    for name in FOUR:
        discord.type(name, "add")
    discord.settle()


def played_on_a_server(server, winners, losers):
    """The server forms a lobby of its own, and reports that."""
    ids = [list(map(user_id, side)) for side in (winners, losers)]
    server.call("lobbies", {"match_id": "own", "mode": "dominion", "parties": ids})
    body = result_body("own", *map(" ".join, ids)) | {"played_at": timezone.now().isoformat()}
    assert server.call("results", body)["match_id"] == "own"


def rated():
    return list(Match.objects.order_by("pk").values_list("external_id", flat=True))


@pytest.mark.parametrize("winners", [0, 1])
def test_a_game_that_a_server_has_reported_is_not_rated_again(discord, sides, server, winners):
    played_on_a_server(server, sides[winners], sides[1 - winners])
    first, second = sides[1 - winners]
    assert "on record already" in discord.type(first, "report", result="lost")
    discord.settle()
    assert "came from the game server" in discord.in_channel("Side 1:")[0]["content"]
    assert ("signed up" in discord.type(first, "add"), Case.objects.count()) == (True, 0)
    assert "moderators have been told" in discord.type(second, "report", result="won")
    assert (rated(), Case.objects.get().match_id) == (["own"], "own")


def test_a_claim_that_was_waiting_gives_way_to_a_servers_result(discord, sides, server, clock):
    discord.type(sides[0][0], "report", result="won")
    played_on_a_server(server, *sides)
    clock.move(minutes=16)
    discord.settle()
    assert (rated(), "signed up" in discord.type("Ash", "add")) == (["own"], True)


def test_two_pickups_of_the_same_players_are_two_games(discord, clock):
    Queue.objects.update(starts_when_full=False)
    for _ in range(2):
        next_game(discord)
        discord.type("Ash", "roll")
    discord.settle()
    for message in list(map(dict, discord.in_channel("Side 1:"))):
        discord.press("Boss", "Side 1 won", message, [TRUSTEES])
    assert len(rated()) == 2


def test_a_late_report_asks_which_game_and_keeps_its_score(discord, sides, clock):
    first, (early, late) = Pickup.objects.get(), sides[1]
    clock.move(minutes=20)
    discord.type(early, "report", result="lost")
    next_game(discord)
    asked = discord.send(discord.command(late, "report", result="lost", score="1:3"))["data"]
    second = Pickup.objects.latest("pk")
    old = f"Game {first.pk}, started 20 minutes ago"
    assert (list(buttons_of(asked)), Claim.objects.count()) == (
        [f"Game {second.pk}, started just now", old],
        1,
    )
    assert discord.press(late, old, asked) == f"Thanks. The result of game {first.pk} counts."
    assert (Match.objects.get().team_1_score, Match.objects.get().team_2_score) == (3, 1)
    clock.move(minutes=20)
    assert discord.type(late, "report", result="lost") == f"Thanks. The result of game {second.pk} counts."


def test_a_report_after_a_call_off_rates_no_earlier_game_unasked(discord, sides, clock):
    clock.move(hours=3)
    next_game(discord)
    clock.move(minutes=20)
    discord.type("Boss", "clear", [TRUSTEES])
    asked = discord.send(discord.command("Ash", "report", result="lost"))["data"]
    assert ("was called off" in asked["content"], len(buttons_of(asked)), rated()) == (True, 1, [])


def test_a_claim_pings_the_other_side_once(discord, sides):
    for winner in sides[0]:
        discord.type(winner, "report", result="won")
        discord.settle()
    (notice,) = discord.in_channel("Is this right")
    assert notice["pinged"] == list(map(user_id, sides[1]))
    discord.type(sides[1][0], "report", result="lost")
    discord.settle()
    assert "no longer waits" in notice["content"]


def test_a_trustee_cannot_escape_their_own_loss(discord, sides, server, clock):
    loser = sides[1][0]
    discord.type(sides[0][0], "report", result="won")
    for button, command in (("Reroll", "reroll"), ("Call off", "clear")):
        assert "you played in it" in discord.press(loser, button, roles=[TRUSTEES])
        assert "you played in it" in discord.type(loser, command, [TRUSTEES])
    clock.move(minutes=16)
    discord.settle()
    assert Match.objects.get().winner == 1


def test_a_page_from_before_a_claim_changes_nothing(discord, sides, admin):
    game, pickup = f"/play/{Lobby.objects.get().pk}/", Pickup.objects.get().get_absolute_url()
    seen = {page: admin.get(page).context["seen"] for page in (game, pickup)}
    discord.type(sides[0][0], "report", result="won")
    moves = [(game, {"winner": 2}), (game, {"action": "reroll"}), (game, {"action": "cancel"})]
    for page, move in [*moves, (pickup, {"action": "reroll"}), (pickup, {"action": "clear"})]:
        shown = text_of(admin.post(f"{page}act/", move | {"seen": seen[page]}, follow=True))
        assert ("nothing was done" in shown, "says that side 1 won" in shown) == (True, True)
    assert not Lobby.objects.get().changes.exists()


def test_the_site_shows_a_dispute_and_who_settled_it(discord, sides, admin):
    game = f"/play/{Lobby.objects.get().pk}/"
    for side in sides:
        discord.type(side[0], "report", result="won")
    for page in (game, Pickup.objects.get().get_absolute_url()):
        assert f'href="{Case.objects.get().get_absolute_url()}"' in admin.get(page).text
    for page in (game, "/pickups/", Queue.objects.get().get_absolute_url()):
        assert "Disputed" in text_of(admin.get(page))
    last = admin.post(f"{game}act/", {"winner": 1}, follow=True).context["story"][-1]
    assert (last.by, last.text) == ("admin", "A result was given.")


def test_a_game_whose_result_is_taken_back_is_being_played_again(discord, sides, admin):
    admin.post(f"/play/{Lobby.objects.get().pk}/act/", {"winner": 1})
    admin.post(f"/corrections/take-back/{ReceivedResult.objects.get().pk}/")
    assert "no result yet" in discord.type("Ash", "add")
    discord.type("Fir", "add")
    assert "You have offered" in discord.type("Elm", "sub", player=user_id("Ash"))
    assert "has new teams" in discord.type("Boss", "reroll", [TRUSTEES])
    assert "is called off" in discord.type("Boss", "clear", [TRUSTEES])
    assert "has 1 of 4" in discord.type("Fir", "who")


def test_the_last_game_of_a_closed_queue_can_be_called_off(discord, sides):
    edit_queue(Actor.automatic(), Queue.objects.get(), is_closed=True)
    assert "is called off" in discord.type("Boss", "clear", [TRUSTEES])


def test_an_offer_lasts_15_minutes(discord, sides, clock):
    discord.type("Elm", "sub", player=user_id("Ash"))
    discord.settle()
    offer = dict(discord.latest("Accept"))
    clock.move(minutes=16)
    discord.settle()
    assert ("offer is over" in discord.press("Ash", "Accept", offer), discord.latest("Accept")) == (
        True,
        None,
    )


def test_a_button_from_before_a_restore_does_not_reach_a_new_game_with_its_key(discord, sides):
    discord.type("Elm", "sub", player=user_id("Ash"))
    discord.settle()
    Pickup.objects.update(opened_at=F("opened_at") + timedelta(seconds=5))
    Offer.objects.update(at=F("at") + timedelta(seconds=5))
    for label in ("Side 1 won", "Reroll", "Call off"):
        assert "no longer known" in discord.press("Boss", label, roles=[TRUSTEES])
    assert discord.press("Ash", "Accept") == "That offer is over."
