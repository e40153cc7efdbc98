import re

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.test import Client

from matchmaking.models import Interaction, Lobby, Queue, SignUp
from ratings.models import Player
from tests.support.discord import CHANNEL, EPHEMERAL, TRUSTEES, buttons_of, user_id
from tests.support.history import HEADER, command, game, import_matches, import_players


def test_a_list_fills_and_becomes_one_game_that_pings_its_players(discord):
    discord.settle()
    assert "has 1 of 4 players" in discord.press("Ash", "Join")
    answer = discord.send(discord.command("Birch", "add"))
    assert answer["data"]["flags"] & EPHEMERAL
    discord.settle()
    (listed,) = discord.messages
    assert listed["content"] == f"**2v2** has 2 of 4 players: <@{user_id('Ash')}>, <@{user_id('Birch')}>"
    assert (discord.type("Zed", "who"), listed["pinged"]) == (listed["content"], [])

    discord.press("Birch", "Leave")
    assert "You are on side" in [discord.type(name, "add") for name in ("Cedar", "Dune", "Elm")][-1]
    discord.settle()
    (started,) = discord.in_channel("Side 1:")
    assert sorted(started["pinged"]) == sorted(map(user_id, ["Ash", "Cedar", "Dune", "Elm"]))
    assert (buttons_of(listed), "became a game" in listed["content"]) == ({}, True)
    assert Player.objects.get(discord_id=user_id("Ash")).name == "Ash"
    assert not Player.objects.filter(name="Zed").exists()


def test_an_old_list_is_posted_anew_and_shows_names_without_pinging(discord, clock):
    discord.settle()
    clock.move(days=2)
    discord.settle()
    (old,) = discord.messages
    discord.type("Ash", "add")
    for _ in range(2):
        discord.settle()
    _, new = discord.messages
    assert (old["content"], buttons_of(old)) == ("The list of **2v2** is further down.", {})
    assert (new["pinged"], new["allowed_mentions"]["users"]) == ([], [user_id("Ash")])


def test_an_imported_player_keeps_their_history_and_their_name(discord):
    import_players(f"player_id,player_name,discord_id\nold-1,Old Ash,{user_id('Ash')}\n")
    import_matches(HEADER + game("1", "old-1", "x") + game("2", "old-1", "y", results=("draw", "draw")))
    discord.type("Ash", "add")
    assert SignUp.objects.get().player.name == "Old Ash"
    record = "**Old Ash**: 2 games, with 1 win, 0 losses and 1 draw."
    assert [discord.type("Ash", "stats"), discord.type("Zed", "stats", player=user_id("Ash"))] == [record] * 2
    assert discord.type("Zed", "top", period="ever") == "The most wins ever:\n**Old Ash**: 1 win"


def test_a_ready_check_pings_only_those_who_are_asked(discord, clock):
    for name in ("Ash", "Birch"):
        discord.type(name, "add")
    clock.move(minutes=11)
    for name in ("Cedar", "Dune", "Elm"):
        said = discord.type(name, "add")
    assert "number 1 in line" in said
    discord.settle()
    check = dict(discord.latest("Ready"))
    assert check["pinged"] == [user_id("Ash"), user_id("Birch")]
    assert "not for you" in discord.press("Zed", "Ready")
    assert "You are ready" in discord.type("Ash", "ready")

    clock.move(minutes=3)
    discord.settle()
    assert user_id("Birch") not in discord.latest("Side 1 won")["content"]
    assert (discord.press("Birch", "Ready", check), discord.latest("Ready")) == (
        "That ready check is over.",
        None,
    )


def test_a_channel_with_several_queues_asks_which(discord):
    command("add_queue", "Duel", "--side-size", 1, "--channel", CHANNEL)
    asked = discord.send(discord.command("Ash", "add"))["data"]
    assert "signed up for **2v2**" in discord.press("Ash", "2v2", asked)
    assert "signed up for **Duel**" in discord.type("Ash", "add", queue="duel")
    assert "It has 2v2, Duel" in discord.type("Ash", "add", queue="3v3")
    assert discord.type("Ash", "add", focused="queue", queue="du")["data"]["choices"] == [
        {"name": "Duel", "value": "Duel"}
    ]
    assert discord.type("Ash", "remove") == "You have left **2v2** and **Duel**."


def test_a_queue_that_starts_on_roll_and_a_trustees_clear(discord):
    Queue.objects.update(starts_when_full=False)
    for name in ("Ash", "Birch", "Cedar", "Dune"):
        discord.type(name, "add")
    discord.settle()
    assert "Only someone in a pickup" in discord.press("Zed", "Roll")
    assert "has its teams" in discord.type("Ash", "roll")
    discord.type("Elm", "add")
    assert "Only a trustee" in discord.type("Ash", "clear")
    assert "is called off" in discord.type("Boss", "clear", [TRUSTEES])
    assert discord.type("Boss", "clear", [TRUSTEES]) == "The queue is cleared."
    assert "has 0 of 4" in discord.type("Ash", "who")


def test_an_interaction_that_is_delivered_twice_acts_once(discord):
    joining = discord.command("Ash", "add")
    first = discord.send(joining)
    discord.type("Ash", "remove")
    assert (discord.send(joining), SignUp.objects.count()) == (first, 0)


def test_a_join_button_outlasts_its_list_only_briefly(discord, clock):
    discord.settle()
    old = dict(discord.latest("Join"))
    for name in ("Ash", "Birch", "Cedar", "Dune", "Elm"):
        said = discord.press(name, "Join", old)
    assert "has 1 of 4" in said
    clock.move(minutes=3)
    assert all(
        "That list is over" in discord.press(*press, old) for press in [("Fir", "Join"), ("Elm", "Leave")]
    )
    assert SignUp.objects.filter(pickup__state="open").count() == 1


@pytest.mark.parametrize("fault", ["signature", "old", "early", "guild", "direct message", "channel"])
def test_an_interaction_from_elsewhere_is_refused_and_changes_nothing(discord, fault):
    sent = discord.command("Ash", "add")
    if fault in ("signature", "old", "early"):
        forgery = {
            "signature": {"key": Ed25519PrivateKey.generate()},
            "old": {"age": 302},
            "early": {"age": -302},
        }
        assert discord.post(sent, **forgery[fault])[0] == 401
    else:
        changes = {"guild": {"guild_id": "1"}, "channel": {"channel_id": "1"}}
        private = {"guild_id": None, "member": None, "user": sent["member"]["user"]}
        assert re.search(
            "only in its own|has no queue", discord.text_of(discord.send(sent | changes.get(fault, private)))
        )
    assert (Player.objects.count(), Interaction.objects.count()) == (0, fault == "channel")


def test_what_is_no_interaction_of_ours_gets_a_clear_answer(discord):
    assert Client().post("/discord/interactions", "{}", "application/json").status_code == 401
    assert (discord.post({"type": 1}), discord.post(["?"])[0]) == ((200, {"type": 1}), 400)
    for custom_id in ("join", "join:1", "result:1:x:1", f"clear:{10**30}", "gone:1"):
        assert "no longer knows" in discord.text_of(
            discord.send(discord.interaction("Ash", 3, {"custom_id": custom_id}))
        )


@pytest.mark.parametrize("letter", ["*", "😀"])
def test_a_20v20_of_the_longest_names_fits_and_stays_text(discord, server, letter):
    Queue.objects.all().update(name="# @everyone **x** <@1> " + "_" * 170, side_size=20, maps=["`" * 200])
    Queue.objects.get().pickups.update(side_size=20)
    for number in range(40):
        name = f"{number:02}@here" + letter * 190
        server.call(
            "pickups/add", {"queue": Queue.objects.get().name, "player_id": number, "player_name": name}
        )
        if number == 38:
            assert "38\\@here" in discord.type("Ash", "who")
    discord.settle()
    (started,) = discord.in_channel("Side 1:")
    assert started["content"].startswith(r"**\# \@everyone \*\*x\*\* \<\@1\> \_")
    assert all(f"{number:02}\\@here" in started["content"] for number in range(40))
    assert (started["content"].endswith("use /report."), started["pinged"], Lobby.objects.count()) == (
        True,
        [],
        1,
    )


def test_a_display_name_stays_text_in_refusals_and_lists(discord, sides):
    Player.objects.filter(name="Ash").update(name="1. @everyone <@1> **x**")
    assert discord.type("Ash", "add").startswith(r"1\. \@everyone \<\@1\> \*\*x\*\* is in the game")
    assert discord.type("Ash", "stats").startswith(r"**1\. \@everyone \<\@1\> \*\*x\*\***:")
