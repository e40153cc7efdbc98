"""A bot runs a night: lobbies change, winners are reported, and every call may come twice."""

import json
import re
from functools import partial

import pytest
from pytest import approx

from matchmaking.inbox.delivery import missing_lobbies
from matchmaking.models import Case, Lobby, LobbyChange, Pickup, Trustee
from ratings.models import Match, Player, RuleSet
from tests.support.game_server import GameServer, result_body
from tests.support.history import HEADER, MINUTE, T0, command, game, import_matches, ratings
from tests.support.lab import act, switch_to
from tests.support.pages import text_of
from tests.support.threads import together


def teams(lobby):
    return frozenset(map(frozenset, (lobby["team_1"], lobby["team_2"])))


def play_a_night(server, send):
    """Plays three games, and compares them with an import of the same games under other ids."""
    rows = HEADER
    for number, (verb, body) in enumerate(
        [("substitute", {"out": "d", "in": "e"}), ("reroll", {"attempt": 1}), ("leave", {"party": ["c"]})]
    ):
        send(
            "lobbies", {"match_id": f"g{number}", "mode": "dominion", "parties": [["a"], ["b"], ["c"], ["d"]]}
        )
        lobby = send(f"lobbies/g{number}/{verb}", body)
        send(f"lobbies/g{number}/result", {"winner": 2})
        at = Match.objects.get(external_id=f"g{number}").played_at
        rows += game(f"copy{number}", *(" ".join(lobby[side]).upper() for side in ("team_2", "team_1")), at)
    assert (Match.objects.count(), LobbyChange.objects.count()) == (3, 6)
    import_matches(rows)
    found = ratings()
    assert [found[who] for who in "abcde"] == approx([found[who] for who in "ABCDE"])
    command("verify")


def one_answer(answers):
    first, *others = answers
    if "status" in first:
        assert sorted(answer["status"] for answer in answers) == ["accepted", *["duplicate"] * len(others)]
    else:
        assert others == [first] * len(others)
    return first


def test_a_night_with_every_call_sent_twice(server):
    play_a_night(server, lambda *call: one_answer([server.call(*call), server.call(*call)]))


def test_a_night_with_calls_that_race(transactional_db):
    server = GameServer(command("create_api_key", "EU 1")[0].strip())
    play_a_night(server, lambda *call: one_answer(together(*[partial(server.call, *call)] * 3)))

    # Whichever wins a race, the match is the lobby as it finally stands.
    for number in range(4):
        server.lobby(f"race{number}", "a", "b", "c", "d")
        calls = {"result": {"winner": 1}, "reroll": {"attempt": 1}, "substitute": {"out": "d", "in": "e"}}
        answers = together(
            *(partial(server.post, f"lobbies/race{number}/{verb}", body) for verb, body in calls.items())
        )
        assert {answer.status_code for answer in answers} <= {200, 409}
        winners = Match.objects.get(external_id=f"race{number}").participants.filter(team=1)
        assert {line.player.external_id for line in winners} == set(
            server.get(f"lobbies/race{number}").json()["team_1"]
        )


def test_nobody_else_moves_and_the_first_answer_stays(server, staff):
    first = server.lobby("m/1", "a b", "c", "d", "e", "f")
    server.call("lobbies/m/1/leave", {"party": ["b"]})
    now = server.call("lobbies/m/1/substitute", {"out": "c", "in": "x"})
    for side in ("team_1", "team_2"):
        assert set(now[side]) == {"x" if who == "c" else who for who in first[side]} - {"b"}
    assert now == server.get("lobbies/m/1").json()
    assert server.lobby("m/1", "a b", "c", "d", "e", "f") == first
    assert server.call("lobbies/m/1/join", {"party": ["y"]})["team"] == (1 if "b" in first["team_1"] else 2)
    server.call("lobbies/m/1/result", {"winner": "draw", "left": ["x"], "team_1_score": 2, "team_2_score": 2})
    match = Match.objects.get()
    assert (match.winner, match.team_1_score, match.participants.get(left=True).player.name) == (0, 2, "x")
    page = text_of(staff.get(match.get_absolute_url()))
    assert page.index("b left.") < page.index("x came in for c.") < page.index("y joined.")
    assert "Not as proposed" not in page


def test_rerolls_go_through_every_even_split_in_order_of_gap(server):
    import_matches(HEADER + game("1", "a", "d", -MINUTE) + game("2", "a", "c", -MINUTE / 2))
    seen = [server.lobby("m", *"abcd"), *(server.call("lobbies/m/reroll", {"attempt": n}) for n in (1, 2, 3))]
    now = ratings()
    gaps = [
        abs(sum(map(now.get, lobby["team_1"])) - sum(map(now.get, lobby["team_2"]))) for lobby in seen[:3]
    ]
    assert (len(set(map(teams, seen))), gaps) == (3, sorted(gaps))
    assert (teams(seen[3]), ["reason" in lobby for lobby in seen]) == (
        teams(seen[2]),
        [False, False, False, True],
    )
    assert teams(server.call("lobbies/m/reroll", {"attempt": 1})) == teams(seen[2])


@pytest.mark.parametrize("ending", ["cancel", "result"])
def test_once_it_is_over_only_repeats_are_taken(server, ending):
    server.lobby("m", *"abcdef")
    done = {"leave": {"party": ["a"]}, "substitute": {"out": "b", "in": "x"}, "reroll": {"attempt": 1}}
    new = {"leave": {"party": ["c"]}, "substitute": {"out": "c", "in": "y"}, "reroll": {"attempt": 2}}
    for verb, body in (*done.items(), (ending, {"winner": 1})):
        server.call(f"lobbies/m/{verb}", body)
    assert [
        server.post(f"lobbies/m/{verb}", body).status_code for verb, body in (*done.items(), *new.items())
    ] == [200] * 3 + [409] * 3
    assert server.post("lobbies/m/cancel", {}).status_code == (200 if ending == "cancel" else 409)
    assert server.call("lobbies/m/result", {"winner": 2})["status"] == "held"
    assert not missing_lobbies().exists()
    assert not Player.objects.filter(external_id="y").exists()


def test_a_cancelled_lobby_takes_no_result_even_in_a_recovery(server):
    server.lobby("off", "a", "b")
    server.lobby("other", "c", "d")
    assert server.post("lobbies/off/cancel", "").json()["state"] == "cancelled"
    assert [server.result(id_, "a", "b", minute=n)[0] for n, id_ in enumerate(["off", "other"])] == [
        "held",
        "held",
    ]
    command("recover_results")
    assert not Match.objects.exists()


def test_a_winner_that_a_scoreboard_or_an_earlier_call_has_given_is_a_duplicate(server):
    side_of_a = 1 if "a" in server.lobby("full", "a", "b")["team_1"] else 2
    server.result("full", "a", "b")
    assert [
        server.call("lobbies/full/result", {"winner": w})["status"] for w in (side_of_a, 3 - side_of_a)
    ] == ["duplicate", "held"]
    server.lobby("m", "a", "b")
    server.call("lobbies/m/result", {"winner": 1})
    assert server.post("lobbies/m/join", {"party": ["late"]}).status_code == 409
    assert server.call("lobbies/m/result", {"winner": "1"})["status"] == "duplicate"


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("none/leave", {"party": ["a"]}, 404),
        ("m/leave", {"party": ["stranger"]}, 409),
        ("m/substitute", {"out": "a", "in": "b"}, 409),
        ("m/substitute", {"out": "stranger", "in": "x"}, 409),
        ("m/reroll", {"attempt": 0}, 422),
        ("m/result", {"winner": 0}, 422),
        ("m/result", {"winner": True}, 422),
        ("m/result", {"winner": 1, "left": ["stranger"]}, 422),
    ],
)
def test_a_wrong_call_changes_nothing(server, path, body, status):
    server.lobby("m", "a", "b")
    assert server.post(f"lobbies/{path}", body).status_code == status
    assert (LobbyChange.objects.count(), Player.objects.count()) == (0, 2)


def test_a_lobby_that_everyone_has_left_can_fill_again(server, staff):
    server.lobby("m", "a", "b")
    assert server.call("lobbies/m/leave", {"party": ["a", "b"]})["team_1"] == []
    assert "reason" in server.call("lobbies/m/reroll", {"attempt": 1})
    assert server.post("lobbies/m/result", {"winner": 1}).status_code == 409
    assert "a, b left" in text_of(staff.get(Lobby.objects.get().get_absolute_url()))
    assert [server.call("lobbies/m/join", {"party": [who]})["team"] for who in "xy"] == [1, 2]


def test_discord_ids_records_complaints_and_misspellings(server):
    server.call(
        "players", {"players": [{"player_id": who, "discord_id": f"9{n}"} for n, who in enumerate("abc")]}
    )
    formed = server.call(
        "lobbies",
        {"match_id": "m", "mode": "dominion", "parties": [["a"], [{"discord_id": 91}]], "keepapart": []},
    )
    assert (teams(formed), formed["ignored"]) == ({frozenset("a"), frozenset("b")}, ["keepapart"])
    assert teams(server.call("lobbies/m/substitute", {"out": "91", "in": {"discord_id": "92"}})) == {
        frozenset("a"),
        frozenset("c"),
    }
    players = [
        {"discord_id": "90", "team": 1, "result": "win", "exils": 1},
        {"player_id": "c", "team": 2, "result": "loss", "exils": 2},
    ]
    assert server.call("results", result_body("m", "", "") | {"players": players})["ignored"] == [
        "players.0.exils"
    ]
    record = {"player_id": "a", "player_name": "a", "matches": 1, "wins": 1, "losses": 0, "draws": 0}
    assert server.get("players/a").json() == server.get("players?discord_id=90").json() == record
    assert server.get("players/nobody").status_code == 404

    complaint = {
        "complaint_id": "1",
        "match_id": "m",
        "discord_id": "92",
        "category": "Smurf",
        "text": "Too\x00 good",
        "about": "90",
    }
    for sent in (complaint, complaint, complaint | {"complaint_id": "2"}):
        assert server.call("complaints", sent) == {"status": "received"}
    assert [(n.complainant.name, n.about.name, n.text) for n in Case.objects.get().notes.all()] == [
        ("c", "a", "Too good")
    ] * 2
    assert server.post("complaints", complaint | {"discord_id": "90"}).status_code == 409


def test_pairs_from_a_server_or_a_moderator_are_kept_apart(server, admin):
    server.lobby("first", *"abcdef")
    admin.post("/play/apart/", {"players": "a\nb"})
    body = {
        "match_id": "m",
        "mode": "dominion",
        "parties": [[who] for who in "abcdef"],
        "keep_apart": [["b", "c"], ["a", "absent"]],
    }
    for lobby in (server.call("lobbies", body), server.call("lobbies/m/reroll", {"attempt": 1})):
        assert sorted(side & set("abc") for side in teams(lobby)) in (
            [{"b"}, {"a", "c"}],
            [{"a", "c"}, {"b"}],
        )


@pytest.mark.parametrize("with_results", [True, False])
def test_variety_gives_eight_equal_players_five_different_splits(server, admin, with_results):
    RuleSet.objects.create(name="varied", balancing={"variety_within": 10})
    switch_to("varied")
    seen = set()
    for number in range(5):
        seen.add(teams(server.lobby(f"m{number}", *"abcdefgh", minute=20 * number)))
        if with_results:
            server.call(
                f"lobbies/m{number}/result",
                {"winner": "draw", "played_at": (T0 + (20 * number + 9) * MINUTE).isoformat()},
            )
    assert len(seen) == 5
    if with_results:
        assert "teammates who stay together, by its balancer 33% 100%" in text_of(
            admin.get(act(admin, "published", "compare"))
        )


def test_a_pickup_becomes_a_rated_game(server, staff):
    add = partial(server.call, "pickups/add")
    add({"player_id": "a", "discord_id": "90", "side_size": 1, "mode": "Team Clash", "split": "balancer"})
    add({"discord_id": "90", "queue": "other"})
    first = add({"discord_id": "91", "request_id": "r1"})
    assert [tuple(player.values()) for player in first["players"]] == [("a", "a", "90"), ("91", "91", "91")]
    rolled = server.call("pickups/roll", {"player_id": "a", "request_id": "r2"})
    assert server.call("pickups/status", {"queue": "other"})["players"] == []
    assert add({"discord_id": "91", "request_id": "r1"}) == first
    assert add({"player_id": "next"})["pickup_id"] != first["pickup_id"]
    assert server.call("pickups/roll", {"player_id": "a", "request_id": "r2"}) == rolled

    server.call(f"lobbies/{rolled['match_id']}/result", {"winner": 1})
    assert ratings()[rolled["draft"]["team_1"][0]["player_id"]] == approx(1078.80, abs=0.005)
    assert (Match.objects.get().mode, Pickup.objects.latest("pk").split) == ("team_clash", "balancer")
    assert "Side 1 won" in text_of(staff.get(f"/pickups/{rolled['pickup_id']}/"))


@pytest.mark.parametrize("split", ["tier_draft", "balancer"])
def test_rerolling_and_clearing_a_pickup_change_its_lobby(server, admin, split):
    for who in "abcd":
        server.call("pickups/add", {"player_id": who, "side_size": 2, "split": split})
    admin.post("/pickups/trustees/", {"players": "a"})
    lobby = f"lobbies/{server.call('pickups/roll', {'player_id': 'a'})['match_id']}"
    before, draft = server.get(lobby).json(), server.call("pickups/reroll", {"player_id": "a"})["draft"]
    after = server.get(lobby).json()
    assert teams(after) != teams(before)
    assert after["team_1"] == [player["player_id"] for player in draft["team_1"]]
    assert "No result yet" in text_of(admin.get(Pickup.objects.get().get_absolute_url()))
    server.call("pickups/clear", {"player_id": "a"})
    assert server.get(lobby).json()["state"] == "cancelled"


def test_no_answer_of_any_call_depends_on_a_hidden_number(server, staff):
    """Every call in the reference is made, for players whose ratings and tiers would stand out."""
    ids = ["ash", "birch", "cedar", "dune"]
    server.call(
        "players", {"players": [{"player_id": who, "tier": "S", "discord_id": f"d{who}"} for who in ids]}
    )
    import_matches(HEADER + game("old", "ash birch", "cedar dune", -MINUTE))
    lobby, pickup = {"mode": "dominion", "parties": [[who] for who in ids]}, {"player_id": "ash"}
    calls = [
        ("players", {"players": []}),
        ("players?discord_id=dash", None),
        ("players/ash", None),
        ("players/ash/matches", None),
        ("ratings", None),  # This key lacks that power.
        ("lobbies", lobby | {"match_id": "m"}),
        ("lobbies/m/join", {"party": ["elm"]}),
        ("lobbies/m/leave", {"party": ["elm"]}),
        ("lobbies/m/substitute", {"out": "dune", "in": "elm"}),
        *(("lobbies/m/reroll", {"attempt": n}) for n in (1, 2, 3)),
        ("lobbies/m", None),
        ("lobbies/m/result", {"winner": 1}),
        ("lobbies/m/cancel", {}),
        ("results", result_body("r", "ash", "elm")),
        ("complaints", pickup | {"complaint_id": "c", "match_id": "m", "category": "other", "text": "Why?"}),
        ("complaints/c", None),
        (
            "waves",
            {
                "wave_id": "w",
                "mode": "dominion",
                "side_size": 1,
                "tickets": [{"party": [who]} for who in ids[:3]],
            },
        ),
        *(("pickups/add", {"player_id": who, "side_size": 2}) for who in ids),
        *((f"pickups/{verb}", pickup) for verb in ("ready", "roll", "reroll", "remove", "clear", "status")),
    ]
    Trustee.objects.create(player=Player.objects.get(external_id="ash"))
    responses = [server.get(path) if body is None else server.post(path, body) for path, body in calls]

    described = staff.get("/api/v1/openapi.json").json()["paths"]
    made = {
        (r.request["REQUEST_METHOD"].lower(), "/" + re.sub(r"<\w+:(\w+)>", r"{\1}", r.resolver_match.route))
        for r in responses
    }
    assert made == {(method, path) for path, methods in described.items() for method in methods}
    assert responses.pop(4).status_code == 403
    said = json.dumps([response.json() for response in responses])
    assert not re.search(
        r"\d\.\d|\d{3}|rating|\brd\b|gap|chance|tier|rank|\"S\"",
        re.sub(r'"pickup_id": \d+|pickup-\d+|"played_at": "[^"]+"', "", said),
    )
