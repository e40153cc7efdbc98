"""A queue that starts when full."""

import pytest
from django.core.management import CommandError

from elefrac_admin.jobs.ticks import tick
from elefrac_admin.staff.roles import Role
from matchmaking.models import Ban, Lobby, Pickup, Queue
from ratings.models import Match, Player
from tests.support.corrections import correct, undo
from tests.support.games import teams_in
from tests.support.history import HEADER, MINUTE, command, game, import_matches, import_players, ratings
from tests.support.pages import page_of, text_of

SETTINGS = {"name": "q", "side_size": 2, "mode": "dominion", "split": "balancer", "starts_when_full": "on"}
SETTINGS |= {"ready_minutes": 3, "sign_up_minutes": 120}


class Bot:
    def __init__(self, server):
        self.server = server

    def __call__(self, verb, players, queue="q"):
        return [self.server.call(f"pickups/{verb}", {"queue": queue, "player_id": who}) for who in players][
            -1
        ]

    def refusal(self, verb, who, queue="q"):
        answer = self.server.post(f"pickups/{verb}", {"queue": queue, "player_id": who})
        return answer.status_code, answer.json().get("detail")

    def status(self, queue="q"):
        return self.server.call("pickups/status", {"queue": queue})


def ids(players):
    return "".join(player["player_id"] for player in players)


@pytest.fixture
def bot(server):
    command("add_queue", "q", "--side-size", 2)
    return Bot(server)


@pytest.fixture
def moderator(client_for):
    return client_for(Role.MODERATOR)


def change(moderator, **settings):
    address = f"{Queue.objects.get(name='q').get_absolute_url()}settings/"
    sent = {name: value for name, value in (SETTINGS | settings).items() if value is not None}
    assert moderator.post(address, sent).status_code == 302


def test_the_last_sign_up_starts_a_game_and_can_be_repeated(bot, server):
    started = bot("add", "abcd")
    assert (started["state"], bot("add", "d")) == ("rolled", started)
    assert bot.refusal("add", "a") == (
        409,
        f"a is in the game {started['match_id']}, which has no result yet.",
    )
    server.call(f"lobbies/{started['match_id']}/result", {"winner": 1})
    assert ids(bot("add", "da")["players"]) == "da"


@pytest.mark.parametrize("release", ["cancel", "two hours"])
def test_a_game_without_a_result_holds_its_players_only_so_long(bot, server, clock, release):
    match_id = bot("add", "abcd")["match_id"]
    clock.move(minutes=119)
    assert bot.refusal("add", "d")[0] == 409
    if release == "cancel":
        server.call(f"lobbies/{match_id}/cancel", {})
    else:
        clock.move(minutes=2)
    assert ids(bot("add", "d")["players"]) == "d"


def test_a_ready_check_asks_those_who_came_over_ten_minutes_before(bot, clock):
    bot("add", "ab")
    clock.move(minutes=2)
    bot("add", "c")
    clock.move(minutes=9)
    assert ids(bot("add", "d")["ready_check"]["asked"]) == "ab"
    clock.move(minutes=2)
    assert ids(bot("add", "ef")["waiting"]) == "ef"
    assert bot.refusal("roll", "d")[0] == 409
    assert ids(bot("ready", "aa")["ready_check"]["asked"]) == "b"

    started = bot("ready", "b")
    assert (started["state"], ids(started["players"]), bot("ready", "b")) == ("rolled", "abcd", started)
    assert ids(bot.status()["players"]) == "ef"


@pytest.mark.parametrize("acted_on_by", ["the ticker", "the next call"])
def test_whoever_misses_the_check_is_dropped_and_the_rest_keep_their_places(bot, clock, staff, acted_on_by):
    bot("add", "abc")
    clock.move(minutes=11)
    bot("add", "de")
    bot("ready", "b")
    clock.move(seconds=170)
    tick()
    assert ids(bot.status()["ready_check"]["asked"]) == "ac"
    clock.move(seconds=11)
    if acted_on_by == "the ticker":
        tick()
        assert Pickup.objects.get().sign_ups.count() == 3
    assert bot.refusal("ready", "a")[0] == 409
    assert (ids(bot.status()["players"]), "ready_check" in bot.status()) == ("bde", False)
    assert ["missed 1 ready check" in text_of(page_of(staff, who)) for who in "abc"] == [True, False, True]


def test_someone_who_waits_takes_a_free_place_and_the_game_starts(bot, clock):
    bot("add", "a")
    clock.move(minutes=11)
    bot("add", "bcdef")
    clock.move(minutes=3)
    tick()
    assert set().union(*teams_in(bot.server.get(f"lobbies/{Lobby.objects.get()}").json())) == set("bcde")
    assert ids(bot.status()["players"]) == "f"


def test_a_check_ends_without_blame_if_someone_leaves(bot, clock, staff):
    bot("add", "ab")
    clock.move(minutes=11)
    bot("add", "cd")
    assert "ready_check" not in bot("remove", "d")
    clock.move(minutes=4)
    tick()
    assert (ids(bot.status()["players"]), "missed" in text_of(page_of(staff, "a"))) == ("abc", False)


def test_a_check_does_not_outlast_a_clock_that_was_set_back(bot, clock):
    clock.move(hours=-2)
    bot("add", "a")
    clock.move(minutes=110)
    bot("add", "bcd")
    clock.move(hours=-1)
    assert "ready_check" in bot.status()
    clock.move(minutes=3)
    assert ids(bot.status()["players"]) == "bcd"


def test_sign_ups_expire_but_not_in_a_queue_that_is_rolled(bot, clock):
    bot("add", "a")
    bot("add", "a", queue="rolled")
    clock.move(minutes=100)
    bot("add", "b")
    clock.move(minutes=21)
    tick()
    assert Pickup.objects.get(queue__name="q").sign_ups.count() == 1
    assert (ids(bot.status()["players"]), ids(bot.status("rolled")["players"])) == ("b", "a")


@pytest.mark.parametrize("way", ["substitute", "join", "lobby", "wave"])
def test_entering_any_game_ends_other_sign_ups(bot, server, way):
    server.lobby("m", "y", "z")
    bot("add", "ab")
    tickets = [{"party": [who]} for who in "ax"]
    path, body = {
        "substitute": ("lobbies/m/substitute", {"out": "y", "in": "a"}),
        "join": ("lobbies/m/join", {"party": ["a"]}),
        "lobby": ("lobbies", {"match_id": "n", "mode": "dominion", "parties": [["a"], ["x"]]}),
        "wave": ("waves", {"wave_id": "w", "mode": "dominion", "side_size": 1, "tickets": tickets}),
    }[way]
    server.call(path, body)
    assert ids(bot.status()["players"]) == "b"


def test_a_player_cannot_be_brought_into_a_second_game(bot, server):
    first, second = bot("add", "abcd")["match_id"], bot("add", "efgh")["match_id"]
    refused = server.post(f"lobbies/{second}/substitute", {"out": "e", "in": "a"})
    assert (refused.status_code, first in refused.json()["detail"]) == (409, True)
    for who in "ax":
        server.call("pickups/add", {"queue": "rolled", "player_id": who, "side_size": 1})
    assert bot.refusal("roll", "x", "rolled")[0] == 409


def test_merged_accounts_hold_one_place_and_parting_them_can_start_a_game(bot, admin):
    bot("add", "abc")
    merge = correct(admin, "merge", "a", dropped="b")
    assert ids(bot("add", "d")["players"]) == "acd"
    undo(admin, merge)
    assert (bot.status()["state"], ids(bot.status()["players"])) == ("rolled", "abcd")


def test_each_game_draws_a_map_that_is_not_one_of_the_last_two(bot, server, moderator):
    change(moderator, maps="Hollow\r\nRidge\r\n\r\nSpire\r\nhollow", side_size=1)
    drawn = []
    for _ in range(6):
        started = bot("add", "ab")
        drawn.append(started["map"])
        server.call(f"lobbies/{started['match_id']}/result", {"winner": 1})
    assert (set(drawn[:3]), drawn[3:]) == ({"Hollow", "Ridge", "Spire"}, drawn[:3])
    assert list(Match.objects.order_by("pk").values_list("map", flat=True)) == drawn
    change(moderator, maps=drawn[-1], side_size=1)
    assert bot("add", "ab")["map"] == drawn[-1]


def test_a_ban_ends_sign_ups_says_why_and_runs_out(bot, moderator, clock):
    bot("add", "ab")
    for who in "AB":
        moderator.post("/pickups/bans/", {"player": who, "length": 1, "reason": "Left two games"})
    status, detail = bot.refusal("add", "a")
    assert (status, detail.endswith("Left two games"), bot.status()["players"]) == (403, True, [])
    moderator.post(f"/pickups/bans/{Ban.objects.latest('pk').pk}/lift/")
    bot("add", "b")
    clock.move(minutes=61)
    assert ids(bot("add", "a")["players"]) == "ba"


def test_the_balancer_splits_a_pickup_in_which_under_half_have_a_tier(server, staff):
    import_matches(HEADER + game("1", "a", "d", -2 * MINUTE) + game("2", "b", "c", -MINUTE))
    import_players("player_id,tier\na,F\n")
    now, bot = ratings(), Bot(server)
    for _ in range(5):
        for who in "abcd":
            server.call("pickups/add", {"queue": "q", "player_id": who, "side_size": 2})
        first, second = teams_in(bot("roll", "a")["draft"])
        assert sum(map(now.get, first)) == pytest.approx(sum(map(now.get, second)))
    page = text_of(staff.get(Pickup.objects.last().get_absolute_url()))
    assert "The balancer split it, and not a tier draft, because under half" in page


def test_a_queue_takes_the_mode_with_its_name_or_else_the_most_played(server, moderator):
    command("add_mode", "4v4")
    rows = "".join(game(f"m{n}", "a", "b", n * MINUTE, mode="team_clash") for n in (1, 2))
    import_matches(HEADER + rows + game("latest", "a", "b", 3 * MINUTE))
    server.call("pickups/add", {"queue": "4V4", "player_id": "a", "player_name": "Ash"})
    command("add_queue", "evening", "--side-size", 3)
    assert dict(Queue.objects.values_list("name", "mode")) == {"4V4": "4v4", "evening": "team_clash"}
    assert Player.objects.get(external_id="a").name == "Ash"
    mode = moderator.get("/play/").context["form"]["mode"]
    assert (mode.value(), next(iter(mode.field.choices))[0]) == ("team_clash", "team_clash")


def test_new_settings_reach_the_pickup_that_is_filling_and_a_bot_cannot_change_them(bot, server, moderator):
    bot("add", "abc")
    assert server.post("pickups/add", {"queue": "q", "player_id": "d", "side_size": 3}).status_code == 409
    change(moderator, side_size=1)
    assert (Lobby.objects.count(), ids(bot.status()["players"])) == (1, "c")
    change(moderator, side_size=1, is_closed="on")
    assert (bot.refusal("add", "d"), bot.status()["players"]) == ((409, "The queue q is closed."), [])


def test_a_stale_clear_does_not_call_off_the_game_that_has_started(bot, moderator):
    pickup = bot("add", "abcd")["pickup_id"]
    page = moderator.post(f"/pickups/{pickup}/act/", {"action": "clear", "state": "open"}, follow=True)
    assert ("has become a game since" in text_of(page), bot.status()["state"]) == (True, "rolled")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["Q", "--side-size", 2], "There is a queue called q already"),
        (["q", "--side-size", 3], "There is a queue called q already"),
        (["r", "--side-size", 21], "1 to 20 players"),
        (["r", "--side-size", 2, "--mode", "custom"], "never split"),
        (["r", "--side-size", 2, "--channel", "#general"], "A channel's id is a number"),
    ],
)
def test_a_queue_that_cannot_be_is_refused_and_the_same_one_again_is_not(bot, arguments, cause):
    command("add_queue", "q", "--side-size", 2)
    with pytest.raises(CommandError, match=cause):
        command("add_queue", *arguments)
    assert Queue.objects.count() == 1


def link(server, player_id, discord_id="7"):
    server.call("players", {"players": [{"player_id": player_id, "discord_id": discord_id}]})


def test_two_accounts_that_are_linked_after_signing_up_hold_one_place(bot, server):
    server.call("pickups/add", {"queue": "q", "discord_id": "7"})
    bot("add", "ab")
    link(server, "a")
    assert ids(bot("add", "c")["players"]) == "7bc"
    started = bot("add", "d")
    assert (started["state"], ids(started["players"])) == ("rolled", "7bcd")
    assert ids(bot("add", "e")["players"]) == "e"


def test_leaving_takes_out_both_linked_accounts(bot, server):
    server.call("pickups/add", {"queue": "q", "discord_id": "7"})
    bot("add", "ab")
    link(server, "a")
    assert ids(bot("remove", "a")["players"]) == "b"


def test_an_account_linked_to_one_that_is_playing_is_not_booked_again(bot, server):
    server.call("pickups/add", {"queue": "q", "discord_id": "7"})
    server.call("lobbies", {"match_id": "m", "mode": "dominion", "parties": [["a"], ["z"]]})
    link(server, "a")
    filling = bot("add", "bcd")
    assert (filling["state"], ids(filling["players"])) == ("open", "bcd")
