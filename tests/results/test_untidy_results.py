"""A flaw in a part that is not rated is cleaned or dropped, and the game counts."""

import json

import pytest
from pytest import approx

from matchmaking.models import ReceivedResult
from ratings.models import Kill, Match, Participant, Player
from tests.support.game_server import result_body
from tests.support.history import T0, ratings
from tests.support.pages import text_of

EVEN_WIN = {"a": approx(1078.80, abs=0.005), "b": approx(921.20, abs=0.005)}
KILL = {"killed_at": T0.isoformat(), "killer_id": "a", "victim_id": "b"}
# What is sent, and what is kept of it.
NAMES = {
    "blank": ("   ", ""),
    "invisible": ("\u200b\u3164", ""),
    "only a colour": ("\x1b[0m", ""),
    "terminal colours": ("\x1b[1;31mAsh\x1b[0m", "Ash"),
    "source colours": ("\x07FF0000Ash\x01", "Ash"),
    "quake colours": ("^1A^7sh", "Ash"),
    "minecraft colours": ("§cAsh§r", "Ash"),
    "unity colours": ("<color=#ff0000>Ash</color>", "Ash"),
    "zero": ("Ash\x00\x00", "Ash"),
    "line break": ("Ash\r\nGrey", "Ash Grey"),
    "right-to-left override": ("Ash\u202e", "Ash"),
    "lone surrogate": ("Ash \ud83d", "Ash"),
    "cut, then decoded": ("Ash\ufffd", "Ash"),
    "too long": ("A" * 201, "A" * 200),
    "not text": ({"first": "Ash"}, ""),
}


def with_first_player(**fields):
    body = result_body("m", "a", "b")
    body["players"][0] |= fields
    return body


def with_row(row, **options):
    body = result_body("m", "a", "b", **options)
    body["players"].append(row)
    return body


def fields_warned_of(answer):
    return [warning.partition(":")[0] for warning in answer["warnings"]]


@pytest.mark.parametrize(("sent", "kept"), NAMES.values(), ids=NAMES)
def test_a_name_or_class_is_cleaned(server, sent, kept):
    body = with_first_player(**{"player_name": sent, "class": sent})
    answer = server.call("results", body)

    assert answer["status"] == "accepted"
    assert fields_warned_of(answer) == ["players.0.player_name", "players.0.class"]
    assert Participant.objects.values_list("player__name", "player_class").get(team=1) == (kept or "a", kept)
    assert ratings() == EVEN_WIN
    assert server.call("results", body) == answer | {"status": "duplicate"}


@pytest.mark.parametrize("name", ["^_^", "<b>Ash</b>", "100%", "👨‍👩‍👧", "אפר", "Zoë", "007"])
def test_an_unusual_name_is_kept_without_a_warning(server, name):
    assert server.call("results", with_first_player(player_name=name)) == {
        "match_id": "m",
        "status": "accepted",
    }
    assert Player.objects.get(external_id="a").name == name


@pytest.mark.parametrize("raw", ["Ashé".encode()[:-1], "Ash火".encode()[:-1], b"\x1b[31mAsh\x00"])
def test_bytes_that_are_not_json_text_spoil_only_the_name(server, raw):
    sent = json.dumps(with_first_player(player_name="NAME")).encode().replace(b"NAME", raw)
    assert server.call("results", sent)["status"] == "accepted"
    assert Player.objects.get(external_id="a").name == "Ash"
    stored = ReceivedResult.objects.get().sent["players"][0]["player_name"]
    assert stored.encode(errors="surrogateescape") == raw


def test_one_odd_name_does_not_refuse_a_report_of_players(server):
    players = [{"player_id": "a", "player_name": "\x1b[31mAsh"}, {"player_id": "b", "player_name": " "}]
    assert server.call("players", {"players": players})["created"] == 2
    assert sorted(Player.objects.values_list("name", flat=True)) == ["Ash", "b"]


@pytest.mark.parametrize("team", ["Spectator", "unassigned", 0, 3, -1])
@pytest.mark.parametrize("player_id", ["watcher", "a", None])
def test_a_spectator_is_left_out(server, team, player_id):
    server.lobby("m", "a", "b")
    answer = server.call("results", with_row({"player_id": player_id, "team": team, "damage": -1}))
    assert (answer["status"], answer["warnings"]) == ("accepted", ["players.2: dropped as a spectator"])
    assert ratings() == EVEN_WIN


def test_squads_of_a_battle_royale_keep_their_players_and_lose_their_teams(server):
    body = result_body("m", "a", "b", mode="battle_royale")
    body["players"] += [
        {"player_id": "c", "team": 3, "placement": 3},
        {"player_id": "d", "team": "Spectator"},
    ]
    assert server.call("results", body)["status"] == "accepted"
    assert sorted(Participant.objects.values_list("player__name", "team")) == [(who, None) for who in "abc"]


def test_what_a_team_match_does_not_rate_is_dropped(server):
    body = with_row({"is_bot": True, "team": 2, "damage": -1})
    body["players"][0]["placement"] = 0
    answer = server.call("results", body)
    assert answer["status"] == "accepted"
    assert fields_warned_of(answer) == ["players.0.placement", "players.2.player_id", "players.2.damage"]


@pytest.mark.parametrize(
    "bad",
    [
        None,
        "a killed b",
        {},
        KILL | {"killed_at": "soon"},
        KILL | {"victim_id": None},
        KILL | {"arms_level": 11},
    ],
)
def test_one_bad_kill_costs_only_itself(server, bad):
    answer = server.call(
        "results", result_body("m", "a", "b") | {"kills": [KILL, bad, KILL | {"weapon": "\x00"}]}
    )
    assert (answer["status"], Kill.objects.count()) == ("accepted", 2)
    assert [field[:7] for field in fields_warned_of(answer)] == ["kills.1"]


@pytest.mark.parametrize("feed", [[{}] * 20_001, {"a": "b"}], ids=["too long", "not a list"])
def test_a_feed_that_cannot_be_taken_is_dropped_whole(server, feed):
    answer = server.call("results", result_body("m", "a", "b") | {"kills": feed})
    assert answer["warnings"] == ["kills: dropped, because it is not a list of at most 20,000 kills"]
    assert ratings() == EVEN_WIN


def test_many_warnings_are_counted_and_not_all_listed(server):
    warnings = server.call("results", result_body("m", "a", "b") | {"kills": [{}] * 100})["warnings"]
    assert (len(warnings), warnings[-1]) == (21, "… and 80 more")


def test_the_warnings_are_on_the_match(server, staff):
    server.call("results", with_first_player(player_name="\x00"))
    page = text_of(staff.get(Match.objects.get().get_absolute_url()))
    assert "players.0.player_name: dropped, because it is blank" in page


def test_a_server_may_use_the_words_of_a_file_and_floats_for_small_ids(server):
    players = [
        {"player_id": 7.0, "team": "Team 1", "result": "Won"},
        {"player_id": "b", "team": 2.0, "result": "L"},
    ]
    assert server.call("results", result_body(12.0, "", "") | {"players": players}) == {
        "match_id": "12",
        "status": "accepted",
    }
    assert ratings()["7"] == EVEN_WIN["a"]
