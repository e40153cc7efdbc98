"""Every page and call tells of a game as it stands, whichever way it was changed."""

import re

import pytest

from matchmaking.models import AnsweredCall, Lobby, LobbyChange, Pickup, Wave
from ratings.models import Match, Player
from tests.support.corrections import correct, undo
from tests.support.game_server import result_body
from tests.support.games import shown_on, teams_in
from tests.support.history import MINUTE, import_players
from tests.support.pages import text_of

TIERED = "player_id,tier\n" + "".join(
    f"{who},{tier}\n" for who, tier in zip("abcdefx", "SABCDEC", strict=True)
)


def roll(server, players="abcd", **terms):
    for who in players:
        server.call("pickups/add", {"player_id": who, "side_size": len(players) // 2} | terms)
    return server.call("pickups/roll", {"player_id": "a"})["match_id"]


def views_of(server, admin, match_id):
    """Gives the sides and the winner, as each call and page has them."""
    lobby = Lobby.objects.get(external_id=match_id)
    read, status = server.get(f"lobbies/{match_id}").json(), server.call("pickups/status", {})
    pages = (f"/play/{lobby.pk}/", lobby.get_absolute_url(), lobby.pickup.get_absolute_url())
    return [
        (teams_in(read), read.get("winner")),
        (teams_in(status["draft"]), status.get("winner")),
        *(shown_on(admin.get(address)) for address in pages),
    ]


def test_a_scoreboard_that_numbers_the_sides_the_other_way_names_the_same_winners(server, admin):
    match_id = roll(server)
    first, second = teams_in(server.get(f"lobbies/{match_id}").json())
    body = result_body(match_id, " ".join(second), " ".join(first))
    for line in body["players"]:
        line["team_score"] = 3 if line["team"] == 1 else 1
    assert server.call("results", body)["status"] == "accepted"

    assert Match.objects.get().winner == 1
    assert views_of(server, admin, match_id) == [([first, second], 2)] * 5
    assert "Side 2 won, 1 to 3" in text_of(admin.get(Pickup.objects.get().get_absolute_url()))
    assert server.call(f"lobbies/{match_id}/result", {"winner": 2})["status"] == "duplicate"


def test_a_pickup_follows_its_lobby_through_changes_a_void_and_an_edit(server, admin):
    match_id = roll(server)
    for verb, body in [("substitute", {"out": "d", "in": "x"}), ("reroll", {"attempt": 1})]:
        sides = teams_in(server.call(f"lobbies/{match_id}/{verb}", body))
        assert views_of(server, admin, match_id) == [(sides, None)] * 5
    status = server.call("pickups/status", {})
    assert ([p["player_id"] for p in status["players"]], status["draft"]["draft_number"]) == (list("abcx"), 2)

    server.call(f"lobbies/{match_id}/result", {"winner": 1})
    void = correct(admin, "void", match_id)
    assert views_of(server, admin, match_id) == [(sides, None)] * 5
    assert server.get(f"lobbies/{match_id}").json()["voided"]
    assert "Voided" in text_of(admin.get("/pickups/"))
    undo(admin, void)
    correct(admin, "edit", match_id, winner=2)
    assert views_of(server, admin, match_id) == [(sides, 2)] * 5


def test_cancelling_its_lobby_clears_a_pickup_and_clearing_a_played_one_does_nothing(server, admin):
    server.call(f"lobbies/{roll(server)}/cancel", {})
    assert server.call("pickups/status", {})["state"] == "cleared"

    server.call(f"lobbies/{roll(server)}/result", {"winner": 1})
    admin.post("/pickups/trustees/", {"players": "a"})
    assert server.call("pickups/clear", {"player_id": "a"})["winner"] == 1
    assert b'value="clear"' not in admin.get(Pickup.objects.latest("pk").get_absolute_url()).content


def test_a_waves_page_says_where_a_player_is_now(server, staff):
    tickets = [{"party": [who]} for who in ("ash", "birch")]
    wave = server.call("waves", {"wave_id": "w", "mode": "dominion", "side_size": 1, "tickets": tickets})
    side = 1 if wave["lobbies"][0]["team_1"] == ["ash"] else 2
    server.call("lobbies/w-1/substitute", {"out": "ash", "in": "cedar"})
    server.call("lobbies/w-1/cancel", {})
    page = Wave.objects.get().get_absolute_url()
    assert "ash has no side any more in Lobby 1" in text_of(staff.get(f"{page}?player=ash"))
    assert re.search(
        f"cedar is on side {side} of Lobby 1 ?. Called off", text_of(staff.get(f"{page}?player=cedar"))
    )


@pytest.mark.parametrize("split", ["tier_draft", "balancer"])
def test_no_reroll_repeats_a_split_after_a_substitution(server, admin, split):
    import_players(TIERED)
    admin.post("/pickups/trustees/", {"players": "a"})
    match_id = roll(server, "abcdef", split=split)
    had = [teams_in(server.call(f"lobbies/{match_id}/substitute", {"out": "f", "in": "x"}))]
    had.append(teams_in(server.call(f"lobbies/{match_id}/reroll", {"attempt": 1})))
    while "reason" not in (answer := server.call("pickups/reroll", {"player_id": "a"})):
        had.append(teams_in(answer["draft"]))
    assert teams_in(answer["draft"]) == had[-1]
    # Six players can be split in ten ways, and a draft can deal its best four in three.
    assert len({frozenset(map(frozenset, sides)) for sides in had}) == len(had)
    assert len(had) == 10 if split == "balancer" else len(had) >= 3


def test_a_tier_draft_keeps_a_pair_apart(server, admin):
    # A draft gives the last two to opposite sides, and deals the best four at random.
    import_players("player_id,tier\na,S\nb,S\nc,S\nd,S\ne,F\nf,F\n")
    admin.post("/play/apart/", {"players": "a\nb"})
    for _ in range(6):
        first, _ = teams_in(server.get(f"lobbies/{roll(server, 'abcdef')}").json())
        assert len(first & set("ab")) == 1


def test_the_balancer_parts_a_pair_that_no_draft_does(server, admin):
    # Sides that are level take A and B. The one with A is then ahead, so it always takes F.
    import_players("player_id,tier\na,S\nb,S\nc,S\nd,S\ne,A\nf,B\ng,C\nh,F\n")
    admin.post("/play/apart/", {"players": "e\nh"})
    first, _ = teams_in(server.get(f"lobbies/{roll(server, 'abcdefgh')}").json())
    assert len(first & set("eh")) == 1
    assert "no draft parted the players" in text_of(admin.get(Pickup.objects.get().get_absolute_url()))


def test_a_reroll_that_leaves_a_pair_together_says_why_but_names_them_only_to_staff(server, admin):
    body = {"match_id": "m", "mode": "dominion", "parties": [[who] for who in ("ash", "birch", "c", "d")]}
    server.call("lobbies", body | {"keep_apart": [["ash", "birch"]]})
    assert "reason" not in server.call("lobbies/m/reroll", {"attempt": 1})
    reason = server.call("lobbies/m/reroll", {"attempt": 2})["reason"]
    assert ("no even split that this lobby has not had" in reason, "ash" in reason) == (True, False)
    page = text_of(admin.get(f"/play/{Lobby.objects.get().pk}/"))
    assert "ash and birch are kept apart, but share a side" in page


@pytest.mark.parametrize("ending", ["cancel", "result"])
def test_only_a_repeat_of_a_join_is_taken_once_it_is_over(server, ending):
    server.lobby("m", "a", "b")
    joined = server.call("lobbies/m/join", {"party": ["c"]})
    server.call("lobbies/m/substitute", {"out": "c", "in": "d"})
    server.call(f"lobbies/m/{ending}", {"winner": 1})
    assert server.call("lobbies/m/join", {"party": ["c"]}) == joined
    assert server.post("lobbies/m/join", {"party": ["e"]}).status_code == 409
    assert not Player.objects.filter(external_id="e").exists()


def test_a_whole_side_that_quit_gets_a_warning(server):
    sides = teams_in(server.lobby("m", "a", "b", "c", "d"))
    (warning,) = server.call("lobbies/m/result", {"winner": 1, "left": sorted(sides[1])})["warnings"]
    assert re.search("all of side 2 .* no weight.* A surrender is a loss, not leaving", warning)
    body = result_body("other", "a b", "c d")
    body["players"][2]["left"] = True
    assert "warnings" not in server.call("results", body)


def test_a_late_retry_gets_its_first_answer_and_changes_nothing(server, admin, clock):
    server.call("players", {"players": [{"player_id": "x", "discord_id": "77"}]})
    server.lobby("m", "a", "b")
    call = {"out": "a", "in": {"discord_id": "77"}, "request_id": "r1"}
    first = server.call("lobbies/m/substitute", call)
    server.call("lobbies/m/substitute", {"out": "x", "in": "a", "request_id": "r2"})
    server.call("players", {"players": [{"player_id": "y"}]})
    correct(admin, "merge", "y", dropped="x")
    clock.offset += 400 * 24 * 60 * MINUTE

    assert server.call("lobbies/m/substitute", call) == first
    assert ("ignored" in first, LobbyChange.objects.count()) == (False, 2)
    assert set(server.get("lobbies/m").json()["team_1"]) <= set("ab")


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("players", {"players": [{"player_id": "new"}]}),
        ("results", result_body("other", "a", "b")),
        ("lobbies/m/result", {"winner": 1}),
        ("lobbies/m/reroll", {"attempt": 1}),
        ("lobbies/m/join", {"party": ["e"]}),
        ("lobbies/m/leave", {"party": ["a"]}),
        ("lobbies/m/cancel", {}),
        ("waves", {"wave_id": "w", "mode": "dominion", "side_size": 1, "tickets": [{"party": ["a"]}]}),
    ],
)
def test_every_call_takes_a_request_id(server, path, body):
    server.lobby("m", *"abcd")
    first = server.call(path, body | {"request_id": 7})
    server.post("lobbies/m/substitute", {"out": "b", "in": "x"})
    assert (server.call(path, body | {"request_id": 7}), "ignored" in first) == (first, False)
    assert AnsweredCall.objects.count() == 1


def test_an_id_that_is_used_again_for_another_result_loses_nothing(server):
    for match_id, minute in (("one", 1), ("two", 50)):
        body = result_body(match_id, "a", "b", minute) | {"request_id": "1"}
        assert server.call("results", body) == {"match_id": match_id, "status": "accepted"}


def test_a_kept_answer_forgets_whoever_is_erased(server, admin):
    add = {"player_id": "quillon", "player_name": "Quillon Q", "discord_id": "4242", "request_id": "r"}
    lobby = {
        "match_id": "quillon-cup",
        "mode": "dominion",
        "parties": [["quillon"], ["b"]],
        "request_id": "r",
    }
    for path, body in (("pickups/add", add), ("lobbies", lobby)):
        server.call(path, body)
    correct(admin, "erase", "quillon")

    retried = [server.call("pickups/add", add), server.call("lobbies", lobby)]
    assert not re.search("quillon|4242", str([retried, list(AnsweredCall.objects.values("answer"))]), re.I)
    stand_in = Player.objects.exclude(tombstone="").get().external_id
    assert retried[0]["players"][0]["player_id"] == stand_in
    assert {stand_in} in teams_in(retried[1])
    assert server.get(f"lobbies/{retried[1]['match_id']}").status_code == 200
