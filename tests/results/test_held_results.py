"""A flaw in a rated part holds a result: it is stored, and changes no rating."""

from datetime import timedelta

import pytest
from django.utils import timezone
from pytest import approx

from matchmaking.models import ReceivedResult
from matchmaking.results.intake import file_abandoned_results
from ratings.models import Kill, Match, Player
from tests.support.game_server import result_body
from tests.support.history import HEADER, MINUTE, T0, command, game, import_matches, ratings
from tests.support.pages import text_of

RESULT = result_body("m", "a", "b")
STEAM_ID, DISCORD_ID = "76561198012345678", "1234567890123456789"


def second_player(**fields):
    return RESULT | {"players": [RESULT["players"][0], RESULT["players"][1] | fields]}


def ended_in(**span):
    return {"played_at": (timezone.now() + timedelta(**span)).isoformat()}


FLAWS = [
    (RESULT | {"match_id": "x" * 201}, "match_id"),
    (RESULT | {"match_id": "a\x00b"}, "match_id"),
    (RESULT | {"mode": "chess"}, "mode"),
    (RESULT | {"mode": None}, "mode"),
    (RESULT | {"played_at": None}, "played_at"),
    (RESULT | {"played_at": 0}, "played_at"),
    (RESULT | {"played_at": "2026-03-01T20:00:00"}, "played_at"),
    (RESULT | {"played_at": "0001-01-01T00:00:00+05:00"}, "played_at"),
    (RESULT | {"pvp_stats": "mostly"}, "pvp_stats"),
    (RESULT | {"players": [RESULT["players"][0], None]}, "players.1.player_id"),
    (RESULT | {"players": [*RESULT["players"], RESULT["players"][0]]}, "players.2.player_id"),
    (result_body("m", "a", "b", results=("win", "win")), "players.1.result"),
    (result_body("m", "a", "b", results=("loss", "loss")), "players.1.result"),
    (second_player(player_id="a"), "players.1.player_id"),
    (second_player(player_id=None), "players.1.player_id"),
    (second_player(player_id="b\ud800"), "players.1.player_id"),
    (second_player(player_id=1.5), "players.1.player_id"),
    (second_player(team=3), "players.1.team"),
    (second_player(team=True), "players.1.team"),
    (second_player(team=None), "players.1.team"),
    (second_player(team=0, result=None), "players.1.team"),
    (second_player(result="beaten"), "players.1.result"),
    (second_player(result=None), "players.1.result"),
    (second_player(party_id=["a"]), "players.1.party_id"),
    (second_player(left="early"), "players.1.left"),
    (second_player(damage=float("nan")), "players.1.damage"),
    (second_player(damage=float("inf")), "players.1.damage"),
    (second_player(damage=-1), "players.1.damage"),
    (second_player(exiles=10**30), "players.1.exiles"),
]


@pytest.mark.parametrize(("body", "field"), FLAWS, ids=[field for _, field in FLAWS])
def test_a_flaw_is_held_once_named_and_offered_for_mending(server, admin, body, field):
    answer = server.call("results", body)
    assert (answer["status"], f"{field}: " in answer["reason"]) == ("held", True)
    server.lobby("m", "a", "b")
    assert server.call("results", body) == answer

    command("recover_results")
    held = ReceivedResult.objects.get(status="held")
    assert not Match.objects.exists()
    assert f"{field}: " in text_of(admin.get("/inbox/"))
    form = admin.get(f"/inbox/results/{held.pk}/mend/").context["form"]
    assert form.fields[field].widget.attrs["aria-invalid"] == "true"


def test_a_flaw_is_held_under_its_own_lobby_too_and_the_corrected_result_is_taken(server):
    server.lobby("m", "a", "b")
    assert server.result("m", "a", "b", results=("win", "win")) == ("held", "m")
    assert server.result("m", "a", "b") == ("accepted", "m")
    assert ratings()["a"] == approx(1078.80, abs=0.005)


def test_a_result_over_a_day_ahead_is_held_and_freezes_nothing(server):
    future = second_player(player_name="From the future") | ended_in(hours=24, minutes=2)
    answer = server.call("results", future)
    assert answer["reason"] == "Dated in the future. It is dated 1 day after it arrived."
    command("recover_results")
    assert (Match.objects.count(), Player.objects.count()) == (0, 0)


def test_a_clock_that_is_ahead_is_warned_of_until_it_is_set_right(server, staff):
    answer = server.call("results", RESULT | ended_in(hours=23, seconds=30))
    assert answer["status"] == "accepted"
    assert answer["warnings"] == ["played_at: it is 23 hours after it arrived, so check the server's clock"]
    assert "The clock of the server EU 1 seems to be off" in text_of(staff.get("/"))

    assert "warnings" not in server.call("results", result_body("n", "c", "d") | ended_in(minutes=2))
    assert "The clock of the server" not in text_of(staff.get("/"))


def test_a_time_before_its_lobbys_is_taken_with_a_warning(server, staff):
    server.lobby("m", "a", "b", minute=195)
    answer = server.call("results", RESULT)
    assert (answer["status"], "3 hours before its lobby" in answer["warnings"][0]) == ("accepted", True)
    assert "dated 3 hours before its lobby was formed" in text_of(staff.get("/"))


def test_a_name_from_a_wrong_clock_in_a_file_gives_way_to_the_next(server):
    import_matches("match_id,played_at,mode,player_id,player_name\nf,2199-01-01,custom,b,Frozen\n")
    assert Player.objects.get().name == "Frozen"
    server.call("results", second_player(player_name="Birch"))
    assert Player.objects.get(external_id="b").name == "Birch"


@pytest.mark.parametrize("with_lobbies", [False, True])
@pytest.mark.parametrize(
    "again",
    [RESULT, second_player(exiles=3), result_body("m", "b", "a", results=("loss", "win"))],
    ids=["the same", "with stats", "sides renumbered"],
)
def test_the_same_game_under_a_new_id_is_held(server, with_lobbies, again):
    for match_id in ("m", "n") if with_lobbies else ():
        server.lobby(match_id, "a", "b")
    kills = {"kills": [{"killed_at": T0.isoformat(), "killer_id": "a", "victim_id": "b"}]}
    server.call("results", RESULT | kills)

    answer = server.call("results", again | kills | {"match_id": "n"})
    assert answer["reason"] == "Repeats a stored game. m has the same time, players, sides and result."
    command("recover_results")
    server.result("later", "y", "z")
    assert (ratings()["a"], Kill.objects.count()) == (approx(1078.80, abs=0.005), 1)


def test_a_repeat_is_known_through_a_merge_and_a_void(server):
    import_matches(HEADER + game("m", "a", "b", 15 * MINUTE) + game("other", "alt", "z"))
    command("merge_players", "a", "alt", "--reason", "One person")
    command("void_match", "m", "--reason", "Lag")
    assert server.result("n", "alt", "b") == ("held", "n")


@pytest.mark.parametrize(
    "other",
    [("a c", "b d", 16), ("b d", "a c", 15), ("a d", "b c", 15), ("a c", "b e", 15)],
    ids=["time", "result", "sides", "players"],
)
def test_a_game_that_differs_is_no_repeat(server, other):
    server.result("m", "a c", "b d")
    assert server.result("n", *other) == ("accepted", "n")


@pytest.mark.parametrize(
    ("stored", "sent"),
    [
        (STEAM_ID, "7.65e+16"),
        (STEAM_ID, "7.65612E+16"),
        (STEAM_ID, f"{int(STEAM_ID):.14g}"),
        (STEAM_ID, float(STEAM_ID)),
        (STEAM_ID, "76561198012345600"),
        (STEAM_ID, "76561198012345700"),
        (STEAM_ID, int(float(STEAM_ID))),
        (DISCORD_ID, "1234567890123456800"),
        (DISCORD_ID, "1234567890123456768"),
    ],
)
def test_a_rounded_id_is_held_with_the_likely_player(server, stored, sent):
    server.result("first", stored, "z", minute=0)
    if not isinstance(sent, float):
        server.lobby("m", "a", str(sent))
    answer = server.call("results", second_player(player_id=sent))
    assert (answer["status"], f"probably the player {stored}" in answer["reason"]) == ("held", True)
    assert Match.objects.count() == 1


def test_an_id_with_an_exponent_is_held_though_nobody_fits_and_opens_no_account(server):
    kills = [{"killed_at": T0.isoformat(), "victim_id": "7.65e+16"}]
    assert server.call("results", second_player(player_id="7.65e+16") | {"kills": kills})["status"] == "held"
    assert not Player.objects.exists()


@pytest.mark.parametrize("player_id", ["1e5", "5e12", "76561198012345679", "76561198099999900", "1000000"])
def test_an_id_that_only_resembles_a_rounded_one_stays_an_id(server, player_id):
    server.result("first", STEAM_ID, "1000001", minute=0)
    assert server.call("results", second_player(player_id=player_id))["status"] == "accepted"
    assert player_id in ratings()


def test_two_players_with_neighbouring_ids_are_told_apart_once_they_have_met(server):
    server.result("first", STEAM_ID, "z", minute=0)
    assert server.result("together", STEAM_ID, "76561198012345680") == ("accepted", "together")
    assert server.result("alone", "z", "76561198012345680", minute=30) == ("accepted", "alone")


def test_the_kills_of_a_result_that_could_not_be_filed_at_once_follow_it(server, monkeypatch):
    kills = [{"killed_at": T0.isoformat(), "killer_id": "a", "victim_id": "b"}]
    with monkeypatch.context() as patch:
        patch.setattr("matchmaking.results.intake.rate_if_latest", lambda *_: 1 / 0)
        assert "will be filed" in server.call("results", RESULT | {"kills": kills})["reason"]
    ReceivedResult.objects.update(received_at=timezone.now() - MINUTE)
    file_abandoned_results()
    assert Kill.objects.get().feed.in_force
