"""Sides that another matchmaker made, and who made each match's."""

import pytest

from elefrac_admin.jobs.reporting import unobserved
from matchmaking.cases.judging import judge
from matchmaking.health.analysis import analyse
from matchmaking.models import BalanceDecision, Lobby, MatchWarning, SignUp
from matchmaking.reviews.match import review_match
from ratings.models import Match
from tests.support.corrections import correct
from tests.support.games import teams_in
from tests.support.history import MINUTE, T0, command, import_players, work_off_jobs
from tests.support.pages import listed, text_of


@pytest.fixture(autouse=True)
def two_strong_players(db):
    """By the published rules, a and b start at 1075 and everyone else at 1000."""
    import_players("player_id,mage_rank,class_mastery,levels_at\na,30,10,2026-01-01\nb,30,10,2026-01-01\n")


def sides(team_1, team_2, match_id="m", **more):
    body = {"match_id": match_id, "mode": "dominion", "formed_at": T0.isoformat()}
    return body | {"team_1": list(team_1), "team_2": list(team_2)} | more


def reply_about(match_id):
    return judge(review_match(Match.objects.get(external_id=match_id))).verdict.reply


@pytest.mark.parametrize("order", ["lobby first", "result first", "result first, and no time"])
def test_they_are_recorded_beside_our_choice_whenever_they_come(server, staff, order):
    body = sides("ab", "cd", **({"formed_at": None} if "no time" in order else {}))
    if order != "lobby first":
        server.result("m", "a b", "c d")
    for _ in range(2):
        assert server.call("lobbies", body) == {"match_id": "m", "team_1": ["a", "b"], "team_2": ["c", "d"]}
    server.result("m", "a b", "c d")
    work_off_jobs()
    page = text_of(staff.get(Match.objects.get().get_absolute_url()))
    said = (
        "They were a 2v2 with a gap of 75.0 points, and the balancer would have made a 2v2 with a gap of 0.0"
    )
    assert (said in page, "sides made by another matchmaker" in page, "Chosen" in page) == (True, True, False)
    assert reply_about("m") == (
        "The game's own matchmaker picked these teams. "
        "We have checked them, and more even teams were possible."
    )
    analyse(unobserved)
    assert (
        "In 1 lobby, your matchmaker's sides were 75 points apart on average, where ours would have been 0. "
        "We would have made the same teams in 0. That is too few lobbies to judge by."
    ) in text_of(staff.get("/health/"))


def test_only_our_own_sides_can_be_not_as_proposed(server, staff):
    server.call("lobbies", sides("ac", "bd", "theirs"))
    server.result("theirs", "a b", "c d")
    server.lobby("ours", *"abcd", minute=20)
    server.result("ours", "a b", "c d", 30)
    for _ in range(2):
        flagged = MatchWarning.objects.filter(concern="not_as_proposed")
        assert list(flagged.values_list("match__external_id", flat=True)) == ["ours"]
        command("recalculate")
    assert "Not as proposed" not in text_of(
        staff.get(Match.objects.get(external_id="theirs").get_absolute_url())
    )


def test_parties_and_late_joiners_are_as_they_were_sent(server):
    server.call("lobbies", sides("ab", "cd", parties=[["a", "b"]]))
    assert BalanceDecision.objects.get().decision.chosen.gap == 75
    for _ in range(2):
        assert server.call("lobbies/m/join", {"party": ["e"], "team": 1}) == {"team": 1}
    assert server.post("lobbies/m/join", {"party": ["e"], "team": 2}).status_code == 409
    server.call("lobbies/m/result", {"winner": 1})
    assert server.call("lobbies/m/join", {"party": ["f"], "team": 2}) == {"team": 2}
    assert server.post("lobbies/m/join", {"party": ["g"]}).status_code == 409

    server.call("lobbies", sides("ab", "cd", "parted", parties=[["a", "c"]]))
    assert teams_in(server.get("lobbies/parted").json()) == teams_in(
        {"team_1": ["a", "b"], "team_2": ["c", "d"]}
    )


def test_our_sides_give_way_but_an_id_used_twice_is_refused(server, staff):
    first = server.lobby("m", *"abcd")
    assert server.post("lobbies", sides("wx", "yz")).status_code == 409
    server.call("lobbies", sides("ab", "cd"))
    assert '"replace": true' in server.post("lobbies", sides("ab", "ce")).json()["detail"]
    assert server.post("lobbies", sides("ab", "ce", replace=True, mode="team_deathmatch")).status_code == 409
    for body in (sides("ab", "ce", replace=True), sides("ab", "cd")):  # The second is a late retry.
        server.call("lobbies", body)
        assert server.get("lobbies/m").json()["team_2"] == ["c", "e"]
    assert server.lobby("m", *"abcd") == first
    lobby = Lobby.objects.get()
    assert "Its server sent other sides: a, b against c, e." in text_of(staff.get(lobby.get_absolute_url()))

    server.call("lobbies/m/reroll", {"attempt": 1})
    assert (lobby.maker, Lobby.objects.get().maker) == ("elsewhere", "balancer")
    server.call("lobbies/m/cancel", {})
    assert server.post("lobbies", sides("ab", "cd", replace=True)).status_code == 409


@pytest.mark.parametrize(
    ("body", "field"),
    [
        (sides("ab", "bc"), "team_2"),
        (sides("ab", "") | {"team_2": None}, "team_2"),
        (sides("ab", ""), "team_2"),
        (sides("ab", "cd", parties=[["a", "x"]]), "parties"),
        ({"match_id": "m", "mode": "dominion"}, "parties"),
    ],
)
def test_teams_that_cannot_be_right_are_refused(server, body, field):
    assert [error["field"] for error in server.post("lobbies", body).json()["errors"]] == [field]
    assert not Lobby.objects.exists()


def test_sides_that_nobody_played_rewrite_nothing(server, staff):
    server.lobby("m", *"abcd")
    server.call("lobbies/m/result", {"winner": 1})
    for replace in (False, True):
        assert "other sides" in server.post("lobbies", sides("ab", "cd", replace=replace)).json()["detail"]
    server.result("alone", "a b", "c d")
    assert server.post("lobbies", sides("wx", "yz", "alone")).status_code == 409
    assert list(Lobby.objects.values_list("maker", flat=True)) == ["balancer"]

    server.call("lobbies", sides("ac", "bd", "alone"))
    work_off_jobs()
    page = text_of(staff.get(Match.objects.get(external_id="alone").get_absolute_url()))
    assert "then played as another 2v2, with a gap of 75.0." in page


def test_a_queues_game_cannot_be_taken_over(server):
    command("add_queue", "q", "--side-size", 2)
    match_id = [server.call("pickups/add", {"queue": "q", "player_id": who}) for who in "abcd"][-1][
        "match_id"
    ]
    assert server.post("lobbies", sides("ab", "cx", match_id, replace=True)).status_code == 409


def test_only_a_lobby_that_we_split_must_be_small(server, staff):
    def ask(mode, size):
        body = {"match_id": f"{mode}{size}", "mode": mode, "parties": [[f"p{n}"] for n in range(size)]}
        return server.post("lobbies", body).status_code

    assert [
        ask("dominion", 48),
        ask("battle_royale", 48),
        ask("battle_royale", 500),
        ask("battle_royale", 501),
    ] == [422, 200, 200, 422]
    assert server.call("lobbies/battle_royale48/join", {"party": ["late"]})["team"] is None
    assert server.post("lobbies/battle_royale500/join", {"party": ["late"]}).status_code == 422
    one, two = ([f"p{n}" for n in range(start, start + 25)] for start in (0, 25))
    server.call("lobbies", sides(one, two))
    assert "at most 40" in server.call("lobbies/m/reroll", {"attempt": 1})["reason"]
    server.call("lobbies/m/result", {"winner": 1})
    assert reply_about("m") == "The game's own matchmaker picked these teams."


def test_a_lobby_that_is_told_of_afterwards_takes_nobody_out_of_a_queue(server):
    command("add_queue", "q", "--side-size", 2)
    server.call("pickups/add", {"queue": "q", "player_id": "a"})
    server.call("lobbies", sides("ab", "cd"))
    assert SignUp.objects.count() == 1


def test_lists_and_health_filter_by_who_made_the_sides(server, admin):
    server.call("lobbies", sides("ab", "cd", "elsewhere"))
    server.result("elsewhere", "a b", "c d")
    server.lobby("balancer", *"efgh")
    server.call("lobbies/balancer/result", {"winner": 1, "played_at": (T0 + 9 * MINUTE).isoformat()})
    server.result("unknown", "i", "j")
    server.result("unknown too", "k", "l")
    correct(admin, "merge", "a", dropped="k")
    analyse(unobserved)
    expected = {
        "elsewhere": ["elsewhere"],
        "balancer": ["balancer"],
        "unknown": ["unknown", "unknown too"],
        "staff": [],
    }
    for maker, match_ids in expected.items():
        assert sorted(listed(admin.get(f"/matches/?maker={maker}"), str)) == match_ids
        assert admin.get(f"/health/?maker={maker}").context["sample"] == len(match_ids)
    assert admin.get("/health/").context["sample"] == 4
