import json

import pytest

from matchmaking.models import ApiKey, Lobby, ReceivedResult
from ratings.models import Match, Player
from tests.support.game_server import GameServer, result_body
from tests.support.pages import text_of

RESULT = result_body("m", "a", "b")
LOBBY = {"match_id": "m", "mode": "dominion", "parties": [["a"], ["b"]]}
PLAYERS = {"players": [{"player_id": "a", "mage_rank": 3}]}


def nothing_is_stored():
    return not any(model.objects.exists() for model in (Player, Match, Lobby, ReceivedResult))


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer wrong", "Bearer é", "Basic {key}", "{key}"])
def test_a_missing_or_wrong_key_gets_401(server, client, header):
    headers = {"Authorization": header.format(key=server.key)}
    response = client.post("/api/v1/results", RESULT, content_type="application/json", headers=headers)
    assert (response.status_code, "key" in response.json()["detail"]) == (401, True)
    assert nothing_is_stored()


def test_a_key_is_shown_once_stored_hashed_and_revocable(admin):
    secret = admin.post("/servers/new/", {"name": "EU 2", "holder": "us"}).context["secret"]
    assert secret not in str(ApiKey.objects.values().get()) + text_of(admin.get("/servers/"))
    assert "Never" in text_of(admin.get("/servers/"))

    GameServer(secret).call("players", PLAYERS)
    assert "Never" not in text_of(admin.get("/servers/"))
    assert "Active Revoke" in text_of(admin.get("/servers/"))
    admin.post(f"/servers/{ApiKey.objects.get().pk}/revoke/")
    assert GameServer(secret).post("players", PLAYERS).status_code == 401


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("results", "", "body"),
        ("results", "{not json", "body"),
        ("results", "[]", "body"),
        ("results", "[" * 100_000, "body"),
        ("results", b"\xff\xfe", "body"),
        ("results", RESULT | {"match_id": None}, "match_id"),
        ("results", RESULT | {"match_id": " "}, "match_id"),
        ("results", RESULT | {"match_id": ["m"]}, "match_id"),
        ("results", RESULT | {"players": []}, "players"),
        ("results", RESULT | {"players": "a, b"}, "players"),
        ("results", RESULT | {"players": [{}] * 501}, "players"),
        ("results", RESULT | {"players": [{"name": "Ash"}, None]}, "players.0.player_id"),
        ("lobbies", LOBBY | {"match_id": "x" * 201}, "match_id"),
        ("lobbies", LOBBY | {"match_id": "a\x00b"}, "match_id"),
        ("lobbies", b'{"match_id": "\xff", "mode": "dominion", "parties": [["a"]]}', "match_id"),
        ("lobbies", LOBBY | {"parties": []}, "parties"),
        ("lobbies", LOBBY | {"parties": [["a"], []]}, "parties.1"),
        ("lobbies", LOBBY | {"parties": [["a"], ["a"]]}, "parties"),
        ("lobbies", LOBBY | {"parties": [[f"p{n}"] for n in range(41)]}, "parties"),
        (
            "players",
            {"players": [{"player_id": "a"}, {"player_id": "b", "mage_rank": 0}]},
            "players.1.mage_rank",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_malformed_body_gets_422_with_its_field_named(server, path, body, field):
    response = server.post(path, body)
    assert (response.status_code, response.json()["errors"][0]["field"]) == (422, field)
    assert nothing_is_stored()


@pytest.mark.parametrize(
    ("path", "body", "errors"),
    [
        ("lobbies", LOBBY | {"parties": [[]] * 250_000}, 1),
        ("lobbies", LOBBY | {"parties": [[{}] * 500] * 40}, 40),
        ("lobbies/m/join", {"party": [{}] * 250_000}, 1),
        ("players", {"players": [{}] * 250_000}, 1),
        ("waves", {"wave_id": "w", "mode": "dominion", "tickets": [{}] * 250_000}, 1),
        ("waves", {"wave_id": "w", "mode": "dominion", "tickets": [{"party": [{}] * 500}] * 500}, 500),
    ],
    ids=["parties", "members", "late party", "players", "tickets", "members of tickets"],
)
def test_a_huge_list_is_refused_without_an_error_for_each_entry(server, monkeypatch, path, body, errors):
    monkeypatch.setattr("matchmaking.servers.guards.ERRORS_SHOWN", None)
    response = server.post(path, body)
    assert (response.status_code, len(response.json()["errors"])) == (422, errors)


def test_an_oversized_body_gets_413(server):
    response = server.post("results", RESULT | {"padding": "x" * 2**20})
    assert (response.status_code, "1,048,576 bytes" in response.json()["detail"]) == (413, True)
    assert nothing_is_stored()


def test_a_wrong_path_never_leads_to_the_login_page(server):
    assert server.post("results/", RESULT).status_code == 404


def test_no_other_answer_can_hold_a_hidden_number(staff):
    described = staff.get("/api/v1/openapi.json").json()["components"]["schemas"]
    del described["RatingOut"], described["RatingsOut"]  # These need the power `ratings`.
    answers = json.dumps([schema["properties"] for name, schema in described.items() if name.endswith("Out")])
    assert "team_1" in answers
    assert not any(word in answers for word in ('"number"', "rating", '"rd"', "gap", "chance"))
