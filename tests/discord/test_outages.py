"""Whatever Discord answers, nothing is lost, posted twice or pinged late."""

import pytest
from django.core.management import CommandError
from django.test import Client

from matchmaking.alerts.webhook import announce_news
from matchmaking.discord.connecting import check_discord
from matchmaking.models import DiscordApp, Guild, MissedCheck, Note, Queue, SignUp
from ratings.models import Match
from tests.support.discord import CHANNEL, GUILD, LOST_ANSWER, SILENCE, TOKEN, user_id
from tests.support.erasure import columns_holding
from tests.support.history import command
from tests.support.pages import text_of

FOUR = ["Ash", "Birch", "Cedar", "Dune"]


@pytest.mark.parametrize("trouble", [SILENCE, (500, {}), (503, "Not JSON")], ids=["silence", "500", "503"])
def test_after_an_hours_outage_each_game_is_right_and_nobody_is_pinged(discord, sides, clock, trouble):
    discord.trouble = trouble
    discord.type(sides[0][0], "report", result="lost")
    discord.type("Ash", "add")
    clock.move(minutes=11)
    for name in FOUR[1:]:
        discord.type(name, "add")
    discord.settle()
    discord.type("Ash", "ready")
    for _ in range(6):
        clock.move(minutes=10)
        discord.settle()

    discord.trouble, before = None, len(discord.messages)
    clock.move(seconds=6)
    discord.settle()
    first, second = discord.in_channel("Side 1:")
    assert ("**Side 2 won**" in first["content"], "use /report" in second["content"]) == (True, True)
    assert (discord.messages[before:], second["pinged"], Match.objects.count()) == ([second], [], 1)


def test_a_post_whose_answer_is_lost_appears_once_and_catches_up(discord, clock):
    discord.troubles = [LOST_ANSWER]
    discord.settle()
    discord.type("Ash", "add")
    clock.move(seconds=6)
    discord.settle()
    assert [user_id("Ash") in message["content"] for message in discord.messages] == [True]


@pytest.mark.parametrize(
    "answer",
    [
        (429, {"retry_after": 59.5, "global": False}, {"Retry-After": 60}),
        (429, {"retry_after": 60, "global": True}),
        (200, {"id": "7"}, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset-After": 60}),
    ],
    ids=["429", "global", "none left"],
)
def test_a_rate_limit_is_waited_out(discord, clock, answer):
    discord.troubles, before = [answer], len(discord.requests)
    discord.settle()
    discord.type("Ash", "add")
    clock.move(seconds=58)
    discord.settle()
    assert len(discord.requests) == before + 1
    clock.move(seconds=3)
    discord.settle()
    assert len(discord.in_channel("has 1 of 4")) == 1


@pytest.mark.parametrize(
    ("status", "code", "told"),
    [
        (403, 50013, "lacks the permission Send Messages"),
        (403, 50001, "lacks the permission View Channel"),
        (404, 10003, "no channel with this id"),
        (401, 0, "does not accept the bot's token"),
    ],
)
def test_a_refusal_stops_sending_there_until_an_admin_has_mended_it(
    discord, admin, webhook, clock, status, code, told
):
    discord.trouble, before = (status, {"code": code}), len(discord.requests)
    for _ in range(3):
        discord.settle()
        clock.move(minutes=5)
    assert len(discord.requests) == before + 1
    announce_news()
    discord.trouble = None
    for said in (
        text_of(admin.get("/discord/")),
        text_of(admin.get("/")),
        str(check_discord()),
        webhook.taken[0],
    ):
        assert told in said

    admin.post("/discord/check/")
    discord.settle()
    assert (len(discord.messages), check_discord()) == (1, [])


def test_a_list_that_someone_has_deleted_is_posted_again(discord):
    discord.settle()
    discord.messages.clear()
    discord.type("Ash", "add")
    discord.settle()
    assert len(discord.in_channel("has 1 of 4")) == 1


def fill(discord):
    for name in FOUR:
        discord.type(name, "add")
    discord.settle()


def test_a_limit_on_editing_one_message_holds_up_no_other(discord, clock):
    discord.settle()
    (listed,) = discord.messages
    discord.edit_refusals[listed["id"]] = (429, {"code": 30046, "retry_after": 600, "global": False})
    discord.type("Ash", "add")
    discord.settle()
    fill(discord)
    assert len(discord.in_channel("Side 1:")) == 1
    assert [method for method, path in discord.requests if path.endswith(listed["id"])] == ["PATCH"]
    discord.edit_refusals.clear()
    clock.move(seconds=601)
    discord.settle()
    assert "became a game" in listed["content"]


def test_another_bots_message_is_replaced_and_stops_nothing(discord, sides):
    discord.edit_refusals[discord.latest("Draw")["id"]] = (403, {"code": 50005})
    discord.type(sides[1][0], "report", result="lost")
    discord.settle()
    assert (len(discord.in_channel("**Side 1 won**")), check_discord()) == (1, [])


def test_a_list_that_can_never_be_edited_is_not_posted_for_ever(discord):
    discord.edit_refusals = {str(10**18 + n): (400, {"code": 50035}) for n in range(99)}
    discord.type("Ash", "add")
    for _ in range(3):
        discord.settle()
    assert len(discord.messages) == 1


def test_a_ready_check_that_nobody_saw_drops_nobody_and_gets_its_full_time_later(discord, clock):
    for name in FOUR[:3]:
        discord.type(name, "add")
    discord.settle()
    clock.move(minutes=11)
    discord.trouble = (500, {})
    discord.type("Dune", "add")
    for _ in range(2):
        discord.settle()
        clock.move(minutes=4)
    discord.settle()
    clock.move(seconds=170)
    discord.trouble = None
    discord.settle()
    assert set(discord.latest("Ready")["pinged"]) >= set(map(user_id, FOUR[:3]))
    clock.move(seconds=170)
    discord.settle()
    assert (SignUp.objects.count(), MissedCheck.objects.count()) == (4, 0)
    clock.move(seconds=11)
    discord.settle()
    assert (SignUp.objects.count(), MissedCheck.objects.count()) == (1, 3)


def test_a_reply_waits_while_inboxes_are_opened_too_fast(discord, sides, admin, clock):
    discord.type("Ash", "report", result="lost")
    discord.type("Ash", "complain", category="other", text="Hm")
    discord.settle()
    complaint = Note.objects.get()
    admin.post(f"{complaint.case.get_absolute_url()}reply/", {"to": complaint.pk, "text": "Hello"})
    discord.troubles = [(400, {"code": 40003})]
    discord.settle()
    clock.move(seconds=61)
    discord.settle()
    assert len(discord.in_channel("Hello", channel=user_id("Ash"))) == 1
    assert not Note.objects.filter(text__contains="Could not").exists()


def test_checking_again_in_an_outage_says_so_and_keeps_the_menus(discord, admin):
    discord.trouble = (500, {})
    page = text_of(admin.post("/discord/check/", follow=True))
    assert all(said in page for said in ("Discord answered 500", "#pickups", "Captains"))
    assert "are being sent" not in page


def test_an_admin_connects_from_the_page_and_picks_a_channel_from_a_menu(stand_in, admin):
    command("add_queue", "q", "--side-size", 1)
    page = admin.post("/discord/", {"site_url": "ratings.example.org/", "guild_id": GUILD}, follow=True)
    assert stand_in.endpoint == "https://ratings.example.org/discord/interactions"
    assert sorted(stand_in.commands) == sorted(
        [
            "add",
            "remove",
            "who",
            "ready",
            "roll",
            "report",
            "sub",
            "reroll",
            "clear",
            "stats",
            "top",
            "complain",
        ]
    )
    # View Channel is 1 << 10, and Send Messages 1 << 11.
    assert ("permissions=3072&" in page.text, "No command has come yet" in text_of(page)) == (True, True)
    settings = admin.get(f"{Queue.objects.get().get_absolute_url()}settings/")
    assert (f'<option value="{CHANNEL}">#pickups' in settings.text, "Voice" in settings.text) == (True, False)

    stand_in.type("Ash", "stats")
    stand_in.settle()
    assert "The last command or press came on" in text_of(admin.get("/discord/"))
    admin.post(f"/discord/servers/{Guild.objects.get().pk}/", {"stop": ""})
    assert stand_in.post({"type": 1})[0] == 404


@pytest.mark.parametrize(
    ("address", "guild", "token", "cause"),
    [
        ("http://ratings.example.org", GUILD, TOKEN, "on HTTPS"),
        ("https://ratings.example.org", "My server", TOKEN, "id is a number"),
        ("https://ratings.example.org", GUILD, "", "ELEFRAC_DISCORD_TOKEN is not set"),
        ("https://ratings.example.org", GUILD, "wrong", "does not accept the bot's token"),
        ("https://ratings.example.org", GUILD, "two\nlines", "cannot be sent"),
    ],
)
def test_a_connection_that_fails_says_why_and_exposes_nothing(
    stand_in, db, settings, address, guild, token, cause
):
    settings.DISCORD_TOKEN = token
    with pytest.raises(CommandError, match=cause):
        command("connect_discord", address, "--guild", guild)
    assert not DiscordApp.objects.exists()
    assert Client().post("/discord/interactions").content == Client().post("/no/such/page").content


def test_the_token_is_in_no_row_page_or_log(discord, sides, admin, caplog):
    discord.trouble = (401, {"message": f"Bad token {TOKEN}"})
    discord.type("Elm", "add")
    discord.settle()
    assert "has stopped" in caplog.text
    assert TOKEN not in caplog.text + admin.get("/discord/").text + str(check_discord())
    assert columns_holding(TOKEN) == []
