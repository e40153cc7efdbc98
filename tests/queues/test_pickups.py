import json

import pytest

from elefrac_admin.staff.roles import Role
from matchmaking.core.tier_draft import draft
from matchmaking.models import Pickup, PickupDraft
from ratings.models import Match, Player, TierChange
from tests.support.game_server import GameServer
from tests.support.history import HEADER, MINUTE, command, game, import_matches, import_players
from tests.support.pages import listed, text_of
from tests.support.threads import together

PLAYERS = "player_id,discord_id,tier\na,1001,S\nb,1002,a\nc,1003,C\nd,1004,\nboss,1005,\n"
TIMES = {"ready_minutes": 3, "sign_up_minutes": 120}


def key(player_id):
    return Player.objects.get(external_id=player_id).pk


def teams(answer):
    return {frozenset(p["player_id"] for p in answer["draft"][side]) for side in ("team_1", "team_2")}


def fill(server):
    for player in "abcd":
        answer = server.call("pickups/add", {"player_id": player, "side_size": 2})
    return answer


@pytest.fixture
def moderator(client_for):
    import_players(PLAYERS)
    client = client_for(Role.MODERATOR)
    client.post("/pickups/trustees/", {"players": "1005"})
    return client


def test_a_pickup_is_six_a_side_and_adding_or_removing_twice_is_harmless(server, moderator):
    for who in ({"player_id": "a"}, {"discord_id": "1001"}, {"player_id": "new"}):
        answer = server.call("pickups/add", who)
    assert (answer["side_size"], [p["player_id"] for p in answer["players"]]) == (6, ["a", "new"])
    for _ in range(2):
        answer = server.call("pickups/remove", {"discord_id": "1001"})
    assert [p["player_id"] for p in answer["players"]] == ["new"]
    assert server.call("pickups/status", {}) == answer


def test_a_full_pickup_is_rolled_once_by_anyone_in_it(server, moderator):
    server.call("pickups/add", {"player_id": "a", "side_size": 2})
    assert server.post("pickups/roll", {"player_id": "a"}).status_code == 409
    assert fill(server)["full"]
    assert server.post("pickups/add", {"player_id": "late"}).status_code == 409
    assert not Player.objects.filter(external_id="late").exists()
    assert server.post("pickups/roll", {"player_id": "boss"}).status_code == 403

    answer = server.call("pickups/roll", {"discord_id": "1003"})
    assert server.call("pickups/roll", {"player_id": "a"}) == answer
    # 7 + 2 against 6 + 4 is the only draft that is under 3 apart.
    assert teams(answer) == {frozenset("ad"), frozenset("bc")}
    assert "tier" not in json.dumps(answer)

    stored, tiers = PickupDraft.objects.get(), {key("a"): "S", key("b"): "A", key("c"): "C"}
    assert draft([key(player) for player in "abcd"], tiers, stored.seed) == stored.draft
    assert server.call("pickups/add", {"player_id": "late"})["pickup_id"] != answer["pickup_id"]


def test_only_a_trustee_rerolls_or_clears(server, moderator):
    fill(server)
    first = server.call("pickups/roll", {"player_id": "a"})
    for verb in ("reroll", "clear"):
        assert server.post(f"pickups/{verb}", {"player_id": "a"}).status_code == 403

    second, retried = (server.call("pickups/reroll", {"discord_id": "1005", "replaces": 1}) for _ in range(2))
    assert teams(second) != teams(first)
    assert (retried, set(second["draft"])) == (second, {"draft_number", "team_1", "team_2"})
    cleared = server.call("pickups/clear", {"player_id": "boss"})
    assert (cleared["state"], cleared["players"], PickupDraft.objects.count()) == ("cleared", [], 2)

    moderator.post(f"/pickups/trustees/{key('boss')}/remove/")
    assert server.post("pickups/clear", {"player_id": "boss"}).status_code == 403


@pytest.mark.parametrize(
    ("verb", "body", "status", "cause"),
    [
        ("add", {}, 422, "player_id or a discord_id"),
        ("add", {"player_id": "a", "side_size": 21}, 422, "side_size"),
        ("add", {"player_id": "a", "mode": "custom"}, 422, "never split"),
        ("roll", {"player_id": "a", "queue": "other"}, 404, "queue"),
    ],
)
def test_a_bad_call_names_its_cause(server, moderator, verb, body, status, cause):
    answer = server.post(f"pickups/{verb}", body)
    assert (answer.status_code, cause in answer.content.decode()) == (status, True)


def test_two_rolls_at_the_same_instant_make_one_draft(transactional_db):
    server = GameServer(command("create_api_key", "Bot")[0].strip())
    fill(server)
    answers = together(*(lambda who=who: server.call("pickups/roll", {"player_id": who}) for who in "abcd"))
    assert PickupDraft.objects.count() == 1
    assert all(answer == answers[0] for answer in answers)


def test_a_moderator_runs_a_pickup_from_its_page(moderator):
    moderator.post("/pickups/queues/new/", {"name": "q", "side_size": 2, "split": "tier_draft"} | TIMES)
    assert "Nobody goes by zz" in text_of(moderator.post("/pickups/add/", {"players": "zz", "queue": "q"}))
    moderator.post("/pickups/add/", {"players": "A\n1002\n\nc\nd", "queue": "q"})
    address = Pickup.objects.get().get_absolute_url()
    page = text_of(moderator.post(f"{address}act/", {"action": "roll"}, follow=True))
    assert page.count("dealt at random") >= 4
    assert str(PickupDraft.objects.get().seed) in page
    moderator.post(f"{address}act/", {"action": "reroll", "replaces": 1})
    moderator.post(f"{address}act/", {"action": "clear"})
    assert ("Called off" in text_of(moderator.get(address)), PickupDraft.objects.count()) == (True, 2)


def test_tiers_keep_a_history_and_an_old_file_does_not_undo_a_moderator(moderator):
    moderator.post(f"/pickups/tiers/{key('a')}/", {"tier": "B"})
    import_players(PLAYERS)
    assert Player.objects.get(external_id="a").tier == "B"
    import_players("player_id,tier\na,F\n")
    changes = TierChange.objects.filter(player=key("a")).order_by("pk")
    assert list(changes.values_list("before", "after", "user__username")) == [
        ("", "S", None),
        ("S", "B", "moderator"),
        ("B", "F", None),
    ]
    assert len(listed(moderator.get("/pickups/tiers/history/"), str)) == 5
    assert "A tier is one of" in text_of(
        moderator.post(f"/pickups/tiers/{key('a')}/", {"tier": "X"}, follow=True)
    )


def test_the_board_shows_where_ratings_disagree_with_tiers(staff):
    # Each pair plays often, and the winners were given the worse tier in one pair alone.
    tiers = "".join(f"w{n},{'F' if n == 0 else 'S'}\nl{n},{'S' if n == 0 else 'F'}\n" for n in range(5))
    import_players("player_id,tier\n" + tiers)
    games = (game(f"m{n}-{i}", f"w{n}", f"l{n}", i * MINUTE) for n in range(5) for i in range(40))
    import_matches(HEADER + "".join(games))
    rows = listed(staff.get("/pickups/tiers/"), lambda row: (row.player.external_id, row.apart))
    assert {player for player, apart in rows if apart} == {"w0", "l0"}


def test_the_draft_is_an_alternative_on_the_match_page_and_in_the_backtest(moderator):
    import_matches(HEADER + game("m1", "a b", "c d"))
    assert "Tier draft" in text_of(moderator.get(Match.objects.get().get_absolute_url()))
    # Newcomers are all rated alike. After a and b won, a and d against b and c is level too.
    import_matches(HEADER + game("m2", "a b", "c d", MINUTE))
    figures = json.loads(command("backtest", "--json")[0])
    assert figures["mean_gap_actual"] > 50
    assert figures["tier_draft"]["mean_gap_balanced"] == pytest.approx(0)
