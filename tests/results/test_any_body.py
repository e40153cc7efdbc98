"""Every call, with any value in any place of its body."""

from copy import deepcopy
from functools import reduce
from operator import getitem

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchmaking.models import ReceivedResult, Trustee
from matchmaking.servers.api_root import api
from ratings.models import Player
from tests.support.rollback import rolled_back
from tests.support.stored import stored_rows

AT = "2026-03-01T20:00:00Z"
LEVELS = {"mage_rank": 3, "class_mastery": 2, "levels_at": AT, "discord_id": "42", "tier": "B"}
SCORES = {"party_id": "p", "exiles": 1, "damage": 2.5, "placement": 1, "class": "Fire", "player_name": "Ash"}
FLAGS = {"left": False, "joined_late": False, "is_bot": False, "pvp_stats": True}
CALLER = {"queue": "full", "player_id": "a", "discord_id": None, "pickup_id": None}
BODIES = {
    "players": {"players": [{"player_id": "new"}, {"player_id": "a", "player_name": "Ash", **LEVELS}]},
    "lobbies": {
        "match_id": "n",
        "mode": "dominion",
        "parties": [["a", "new"], ["b"]],
        "formed_at": AT,
        "keep_apart": [["a", "b"]],
    },
    "lobbies/m/join": {"party": ["new", {"discord_id": "c"}]},
    "lobbies/m/leave": {"party": ["a"]},
    "lobbies/m/substitute": {"out": "a", "in": "new"},
    "lobbies/m/reroll": {"attempt": 1},
    "lobbies/m/cancel": {"reason": "Rain"},
    "lobbies/m/result": {
        "winner": 1,
        "played_at": AT,
        "team_1_score": 2,
        "map": "Dustpool",
        "duration": 9,
        "left": ["b"],
    },
    "complaints": {
        "complaint_id": "c",
        "match_id": "m",
        "player_id": "a",
        "category": "other",
        "text": "Why?",
        "about": "b",
    },
    "results": {
        "match_id": "m",
        "played_at": AT,
        "mode": "dominion",
        "players": [
            {"player_id": "a", "team": 1, "result": "win", **SCORES, **FLAGS},
            {"player_id": "b", "team": 2, "result": "loss"},
        ],
        "kills": [{"killed_at": AT, "victim_id": "b", "killer_id": "a", "weapon": "Lance", "arms_level": 5}],
    },
    "waves": {
        "wave_id": "w",
        "mode": "dominion",
        "side_size": 1,
        "tickets": [{"party": ["a"], "accepted": True}, {"party": ["new"]}, {"party": ["b", "c"]}],
        "formed_at": AT,
    },
    "pickups/add": {
        "queue": "empty",
        "player_id": "new",
        "discord_id": "43",
        "side_size": 2,
        "request_id": "r",
        "mode": "dominion",
    },
    "pickups/ready": {"queue": "full", "player_id": "a", "discord_id": None, "request_id": "r"},
    "pickups/remove": CALLER,
    "pickups/roll": CALLER,
    "pickups/reroll": CALLER | {"replaces": 1},
    "pickups/clear": CALLER,
    "pickups/status": {"queue": "full"},
}

# Values that are right somewhere get past the schema, and so reach the services.
nearly_right = st.sampled_from(
    [
        "a",
        "b",
        "m",
        "full",
        "custom",
        "draw",
        0,
        1,
        2,
        2**63,
        "2199-12-31T23:59:59-12:00",
        31536000,
        "\x00",
        " ",
    ]
)
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6)
any_json = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=3), inner), max_leaves=3
)


def places_in(value):
    """The path to every value within it."""
    members = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    return [(key, *rest) for key, member in members for rest in [(), *places_in(member)]]


def stored():
    rows = stored_rows("ratings", "matchmaking")
    del rows["matchmaking.ApiKey"]  # it counts refused calls too
    return rows


def test_every_call_has_a_body_here():
    described = api.get_openapi_schema(path_prefix="")["paths"]
    posted = (path for path, methods in described.items() if "post" in methods)
    assert {path.strip("/").replace("{match_id}", "m") for path in posted} == set(BODIES)


@pytest.mark.parametrize("path", BODIES)
def test_any_value_anywhere_is_taken_or_refused_whole(server, path):
    server.lobby("m", "a", "b")
    for player in "abcd":
        server.call("pickups/add", {"queue": "full", "player_id": player, "side_size": 2})
    Trustee.objects.create(player=Player.objects.get(external_id="a"))
    if path == "pickups/reroll":
        server.call("pickups/roll", CALLER)
    if path == "complaints":
        server.result("m", "a", "b")
    before, places = stored(), places_in(BODIES[path])

    @settings(max_examples=len(places) + 5)
    @given(place=st.sampled_from(places), value=nearly_right | any_json)
    def check(place, value):
        body = deepcopy(BODIES[path])
        reduce(getitem, place[:-1], body)[place[-1]] = value
        with rolled_back():
            response = server.post(path, body)
            if response.status_code != 200:
                assert response.status_code in (403, 404, 409, 422)
                assert response.json()["detail"]
                assert stored() == before
            assert not ReceivedResult.objects.filter(status="pending").exists()

    check()
    server.call(path, BODIES[path])
