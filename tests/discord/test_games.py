import pytest
from pytest import approx

from matchmaking.models import Case, Lobby, LobbyChange, Note, Pickup, ReceivedResult
from ratings.models import Match
from tests.support.corrections import correct, undo
from tests.support.discord import TRUSTEES, buttons_of, user_id
from tests.support.erasure import columns_holding
from tests.support.history import command, ratings
from tests.support.pages import text_of


def game_message(discord):
    discord.settle()
    (message,) = discord.in_channel("Side 1:")
    return message


def test_a_loser_s_word_counts_at_once_and_the_winner_adds_the_score(discord, sides):
    (winner, _), (loser, _) = sides
    assert (
        discord.type(loser, "report", result="lost")
        == f"Thanks. The result of game {Pickup.objects.get().pk} counts."
    )
    assert ratings()[user_id(winner)] == approx(1078.80, abs=0.005)
    discord.type(winner, "report", result="won", score="1 - 3")
    assert "**Side 1 won**, 3 to 1." in game_message(discord)["content"]
    assert (ReceivedResult.objects.get().sender, Case.objects.count()) == ("The game's players", 0)
    assert "signed up" in discord.press(loser, "Join the next")
    command("verify")


def test_a_draw_counts_once_a_player_on_each_side_says_so(discord, sides):
    for teammate in sides[0]:
        assert "as soon as the other side agrees" in discord.press(teammate, "Draw")
    assert not Match.objects.exists()
    discord.type(sides[1][0], "report", result="draw", score="2:2")
    assert (Match.objects.get().winner, Match.objects.get().team_2_score) == (0, 2)


def test_a_winner_s_word_counts_after_15_minutes_however_often_it_is_said(discord, sides, clock):
    first, second = sides[1]
    discord.type(first, "report", result="won", score="250-100")
    clock.move(minutes=14)
    for who in (first, second):
        discord.press(who, "Side 2 won")
    assert (
        "reports that side 2 won, 250 to 100" in game_message(discord)["content"],
        Match.objects.count(),
    ) == (True, 0)
    clock.move(seconds=61)
    assert "**Side 2 won**, 250 to 100." in game_message(discord)["content"]
    assert (Match.objects.get().team_1_score, Match.objects.get().team_2_score) == (100, 250)


def test_both_sides_reporting_a_win_rates_nothing_and_opens_one_case(discord, sides, clock, admin):
    for who in (sides[0][0], sides[1][0], sides[1][0], sides[1][1]):
        said = discord.type(who, "report", result="won")
    assert "the moderators have been told" in said
    clock.move(minutes=20)
    assert "The reports disagree" in game_message(discord)["content"]
    case = Case.objects.get()
    assert (Match.objects.count(), case.players.count()) == (0, 4)
    assert [(note.complainant.name, note.text) for note in case.notes.order_by("pk")] == [
        (who, "Reported that their own side won.") for who in (sides[0][0], *sides[1])
    ]
    assert "has no result" in text_of(admin.get(case.get_absolute_url()))

    assert "moderators have been told" in discord.press(sides[0][1], "Side 1 won", roles=[TRUSTEES])
    assert "counts." in discord.press("Boss", "Side 2 won", roles=[TRUSTEES])
    assert (Match.objects.get().winner, Case.objects.count()) == (2, 1)
    assert "reported that side 1 won" in text_of(admin.get(Match.objects.get().get_absolute_url()))
    assert admin.get(case.get_absolute_url()).status_code == 200


@pytest.mark.parametrize("counted_by", ["a concession", "the clock, before any tick"])
def test_a_contradiction_after_it_has_counted_opens_a_case_and_changes_nothing(
    discord, sides, clock, counted_by
):
    if counted_by == "a concession":
        discord.press(sides[1][0], "Side 1 won")
    else:
        discord.press(sides[0][0], "Side 1 won")
        clock.move(minutes=16)
    assert "moderators have been told" in discord.press(sides[1][1], "Side 2 won")
    assert (Match.objects.get().winner, Case.objects.get().notes.count(), ReceivedResult.objects.count()) == (
        1,
        2,
        1,
    )


def test_a_player_can_mend_their_own_report(discord, sides, clock):
    discord.press(sides[0][0], "Draw")
    clock.move(minutes=10)
    discord.press(sides[0][0], "Side 1 won")
    clock.move(minutes=14)
    assert (Case.objects.count(), "It counts" in game_message(discord)["content"]) == (0, True)
    clock.move(minutes=2)
    assert "**Side 1 won**" in game_message(discord)["content"]


@pytest.mark.parametrize(("result", "score"), [("won", "2-2"), ("draw", "3-1"), ("lost", "badly")])
def test_a_score_that_does_not_fit_is_refused(discord, sides, result, score):
    assert "score" in discord.type(sides[0][0], "report", result=result, score=score)
    assert not Lobby.objects.get().claims.exists()


def test_outsiders_and_old_buttons_change_nothing(discord, sides, clock):
    old = dict(discord.latest("Reroll"))
    assert "Only a player of this game" in discord.press("Zed", "Side 1 won")
    assert "no game to report" in discord.type("Zed", "report", result="won")
    assert all("Only a trustee" in discord.press(sides[0][0], label) for label in ("Reroll", "Call off"))
    discord.press(sides[0][0], "Side 1 won")
    assert "has new teams" in discord.press("Boss", "Reroll", old, [TRUSTEES])
    assert "has changed since" in discord.press("Boss", "Reroll", old, [TRUSTEES])
    assert "has changed since" in discord.press(sides[1][0], "Side 1 won", old)
    clock.move(minutes=20)
    assert "reports" not in game_message(discord)["content"]
    assert (LobbyChange.objects.count(), Match.objects.count()) == (1, 0)


def test_a_substitute_offers_and_the_player_accepts(discord, sides):
    going = sides[0][0]
    discord.type("Elm", "add")
    assert "in a game already" in discord.type(sides[1][0], "sub", player=user_id(going))
    for who in ("Elm", "Elm", "Fir"):
        discord.type(who, "sub", player=user_id(going))
    discord.settle()
    elm, fir = map(dict, discord.in_channel("dropping out"))
    assert elm["pinged"] == [user_id(going)]
    assert "or a trustee, can accept" in discord.press("Elm", "Accept", elm)
    for _ in range(2):
        assert discord.press(going, "Accept", elm) == "The substitution is made."
    assert "offer is over" in discord.press("Boss", "Accept", fir, [TRUSTEES])

    assert discord.sides(game_message(discord), [going, "Elm"]) == [["Elm"], []]
    assert (discord.latest("Accept"), "has 0 of 4" in discord.type("Elm", "who")) == (None, True)
    discord.press("Elm", "Side 1 won")
    assert "its players are settled" in discord.type("Fir", "sub", player=user_id(sides[1][0]))


def test_changes_on_the_site_reach_the_games_message(discord, sides, admin, clock):
    lobby = Lobby.objects.get()
    admin.post(f"/play/{lobby.pk}/act/", {"winner": 1})
    assert "**Side 1 won**" in game_message(discord)["content"]
    admin.post(f"/corrections/take-back/{ReceivedResult.objects.get().pk}/")
    assert "Side 2 won" in buttons_of(game_message(discord))
    discord.press(sides[0][0], "Side 2 won")
    game_message(discord)

    clock.move(days=9)
    correct(admin, "edit", lobby.external_id, winner=1)
    assert "**Side 1 won**" in game_message(discord)["content"]
    void = correct(admin, "void", lobby.external_id)
    assert "voided" in game_message(discord)["content"]
    undo(admin, void)
    assert "**Side 1 won**" in game_message(discord)["content"]
    before = len(discord.requests)
    command("recalculate")
    discord.settle()
    assert len(discord.requests) == before


def test_a_merged_account_is_still_mentioned_and_can_still_report(discord, sides, admin, server):
    server.call("players", {"players": [{"player_id": "main"}]})
    correct(admin, "merge", "main", dropped=user_id(sides[1][0]))
    discord.type(sides[1][0], "report", result="lost")
    assert user_id(sides[1][0]) in game_message(discord)["content"]
    assert ratings()["main"] < 1000


def test_an_erasure_reaches_what_is_stored_and_what_was_posted(discord, sides, admin):
    discord.type("Ash", "add")
    discord.type("Elm", "sub", player=user_id("Ash"))
    discord.settle()
    discord.type("Ash", "report", result="lost")
    discord.settle()
    correct(admin, "erase", user_id("Ash"))
    assert "Erased player" in game_message(discord)["content"]
    assert not any(user_id("Ash") in message["content"] for message in discord.messages)
    assert columns_holding(user_id("Ash"), "Ash is in") == []


def complain_and_reply(discord, admin, who):
    assert "direct message" in discord.type(who, "complain", category="unfair_teams", text="Stacked!")
    complaint = Note.objects.filter(kind="complaint").latest("pk")
    for _ in range(2):
        admin.post(
            f"{complaint.case.get_absolute_url()}reply/", {"to": complaint.pk, "text": "# They were *even*"}
        )
    discord.settle()
    return text_of(admin.get(complaint.case.get_absolute_url()))


def test_a_complaint_is_answered_in_a_direct_message_or_the_case_says_why_not(discord, sides, admin):
    first, second = sides[1]
    assert "no finished game" in discord.type(first, "complain", category="other", text="Hm")
    discord.type(first, "report", result="lost")
    assert "Could not deliver" not in complain_and_reply(discord, admin, first)
    (reply,) = discord.in_channel(channel=user_id(first))
    assert reply["content"].endswith("\n\\# They were \\*even\\*")

    discord.closed.add(user_id(second))
    assert "their inbox is closed" in complain_and_reply(discord, admin, second)
    assert Case.objects.count() == 1


def test_a_complaint_can_be_about_one_of_the_last_five_games(discord, clock):
    for _ in range(6):
        for name in ("Ash", "Birch", "Cedar", "Dune"):
            discord.type(name, "add")
        discord.settle()
        discord.press("Boss", "Side 1 won", roles=[TRUSTEES])
        clock.move(minutes=30)
    choices = discord.type("Ash", "complain", focused="game", game="")["data"]["choices"]
    assert [choice["name"] for choice in choices[:2]] == ["30 minutes ago: Dominion", "1 hour ago: Dominion"]
    oldest, second, *_ = Match.objects.order_by("played_at")
    complaint = {"category": "smurf", "text": "Too good"}
    assert "from the list" in discord.type("Ash", "complain", game=f"match {oldest.pk}", **complaint)
    discord.type("Ash", "complain", game=choices[4]["value"], **complaint)
    assert (len(choices), Case.objects.get().match_id) == (5, second.external_id)
