import json
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from matchmaking.demo.community import ensure_community
from matchmaking.models import BalanceDecision, Lobby, Wave, WaveLobby
from ratings.models import Match, Player
from tests.support.corrections import correct
from tests.support.history import T0, command, ratings
from tests.support.pages import figures_of, listed, text_of
from tests.support.threads import together

# In the worked example, they are at levels 1 and 8.
HANDICAPS = {"birch": 100, "dune": 30}


def body_of(*parties, wave_id="w", side_size=2, **more):
    """Parties are strings of ids with spaces between. A `?` marks one that did not accept."""
    tickets = [{"party": party.lstrip("?").split(), "accepted": party[0] != "?"} for party in parties]
    about = {"wave_id": wave_id, "mode": "dominion", "side_size": side_size, "formed_at": T0.isoformat()}
    return about | {"tickets": tickets} | more


def teams(lobby):
    return sorted([lobby["team_1"], lobby["team_2"]])


def report_levels(server, **levels):
    players = [
        {"player_id": id_, "mage_rank": level, "levels_at": "2026-01-01T00:00Z"}
        for id_, level in levels.items()
    ]
    server.call("players", {"players": players})


def play(server, lobby):
    return server.result(lobby["match_id"], " ".join(lobby["team_1"]), " ".join(lobby["team_2"]))


def stored():
    return [
        list(m.objects.order_by("pk").values()) for m in (Wave, WaveLobby, Lobby, BalanceDecision, Player)
    ]


def test_a_queue_in_and_lobbies_and_reasons_out_with_no_figure(example_history, server):
    body = body_of("ash", "?elm", "birch", "cedar", "dune", "x y z", "fir", formed_at="2026-05-01T00:00Z")
    answer = server.call("waves", body)

    assert answer.keys() == {"wave_id", "lobbies", "waiting"}
    (lobby,) = answer["lobbies"]
    assert (lobby.keys(), lobby["match_id"]) == ({"match_id", "team_1", "team_2"}, "w-1")
    matched = {name: rating - HANDICAPS.get(name, 0) for name, rating in ratings().items()}
    weakest, *others = sorted(["ash", "birch", "cedar", "dune"], key=matched.get)
    assert sorted([weakest, others[-1]]) in teams(lobby)
    assert [(ticket["party"], ticket["code"]) for ticket in answer["waiting"]] == [
        (["elm"], "not_accepted"),
        (["x", "y", "z"], "party_too_large"),
        (["fir"], "queued_last"),
    ]
    assert not re.search(r"\d|rating|gap|chance", json.dumps(answer["waiting"]))
    assert BalanceDecision.objects.get().balancer == "queue_wave"


def test_reported_levels_make_the_bands_and_leave_the_ratings_alone(server):
    report_levels(server, a=1, b=30, c=3, d=25)
    before = ratings()
    answer = server.call("waves", body_of(*"abcd", side_size=1))
    assert list(map(teams, answer["lobbies"])) == [[["a"], ["c"]], [["b"], ["d"]]]
    assert ratings() == before


def test_a_retry_gets_the_same_answer_whatever_has_happened_since(server):
    body = body_of("a b", *"cdefghi")
    first = server.call("waves", body)
    server.call("lobbies/w-2/join", {"party": ["late"]})
    play(server, first["lobbies"][0])
    report_levels(server, c=2, g=2)
    command("merge_players", "i", "c", "--reason", "One person")
    saved = stored()
    assert server.call("waves", body | {"formed_at": None}) == first
    assert stored() == saved


def test_two_at_the_same_instant_make_one_wave(transactional_db, server):
    first, second = together(*[lambda: server.call("waves", body_of(*"abcdefghi"))] * 2)
    assert first == second
    assert (Wave.objects.count(), Lobby.objects.count()) == (1, 2)


def test_a_known_id_with_a_different_queue_is_a_conflict(server):
    server.call("waves", body_of("a b", "c", "d"))
    saved = stored()
    for other in [
        body_of("a b", "c", "new"),
        body_of("a b", "d", "c"),
        body_of("a", "b", "c", "d"),
        body_of("a b", "c", "?d"),
        body_of("a b", "c", "d", side_size=1),
        body_of("a b", "c", "d", mode="team_clash"),
    ]:
        response = server.post("waves", other)
        assert (response.status_code, response.json()["detail"][:8]) == (409, "wave_id:")
    assert stored() == saved


def test_a_wave_never_takes_another_games_id(server):
    server.lobby("w-2", "x", "y")
    server.result("v-1", "x", "y")
    saved = stored()
    for wave_id, taken in (("w", "w-2"), ("v", "v-1")):
        response = server.post("waves", body_of(*"abcd", wave_id=wave_id, side_size=1))
        assert (response.status_code, taken in response.json()["detail"]) == (409, True)
    assert stored() == saved


def test_a_bad_field_is_named(server):
    for change, field in [
        ({"wave_id": ""}, "wave_id"),
        ({"wave_id": "w" * 195}, "wave_id"),
        ({"mode": "free_for_all"}, "mode"),
        ({"side_size": 0}, "side_size"),
        ({"side_size": 21}, "side_size"),
        ({"formed_at": "2026-03-01 20:00"}, "formed_at"),
        ({"tickets": None}, "tickets"),
        ({"tickets": [{"party": []}]}, "tickets.0.party"),
        ({"tickets": [{"party": ["a"], "accepted": "perhaps"}]}, "tickets.0.accepted"),
        ({"tickets": [{"party": ["a"]}, {"party": ["b", "a"]}]}, "tickets"),
        ({"tickets": [{"party": [f"a{n}", f"b{n}"]} for n in range(5001)]}, "tickets"),
        ({"tickets": [{"party": [n]} for n in range(501)], "side_size": 13}, "tickets"),
    ]:
        response = server.post("waves", body_of("a") | change)
        assert (response.status_code, [e["field"] for e in response.json()["errors"]]) == (422, [field])
    assert not Player.objects.exists()


def test_an_empty_queue_is_a_wave_of_nothing(server, staff):
    assert server.call("waves", body_of()) == {"wave_id": "w", "lobbies": [], "waiting": []}
    assert "Nobody waited" in text_of(staff.get(Wave.objects.get().get_absolute_url()))


def test_a_person_with_two_accounts_plays_once_at_their_highest_level(server):
    report_levels(server, main=2, alt=30)
    command("merge_players", "main", "alt", "--reason", "One person")
    answer = server.call("waves", body_of("alt", "main", "b", side_size=1))
    assert teams(answer["lobbies"][0]) == [["alt"], ["b"]]
    assert [(t["party"], t["code"]) for t in answer["waiting"]] == [(["main"], "already_queued")]
    assert WaveLobby.objects.get().highest_level == 30


def test_a_lobby_takes_a_late_join_and_a_result_like_any_other(server):
    (lobby,) = server.call("waves", body_of("a b", "c", "d"))["lobbies"]
    lobby[f"team_{server.call('lobbies/w-1/join', {'party': ['e']})['team']}"].append("+e")
    assert play(server, lobby) == ("accepted", "w-1")
    assert ratings()[lobby["team_1"][0]] > 1000 > ratings()[lobby["team_2"][0]]


def test_the_lobby_match_and_case_pages_explain_a_waves_choice(server, admin):
    report_levels(server, e=40, f=40, c=1, d=1)
    (lobby,) = server.call("waves", body_of("a b", "c d", *"efghij", side_size=5))["lobbies"]
    play(server, lobby)
    match = Match.objects.get()
    for record in (Lobby.objects.get(), match):
        page = text_of(admin.get(record.get_absolute_url()))
        assert "Of the 20 ways to make a 5v5 with the parties mirrored" in page
        assert "Lobby 1 of the queue wave w" in page
        assert "c (level 1) by 100" in page

    complaint = {"category": "unfair_teams", "text": "Lopsided"}
    page = text_of(admin.post(f"/cases/new/{match.pk}/", complaint, follow=True))
    assert "among the splits that mirror the parties, after a handicap for low levels" in page


def test_a_wave_holds_no_name_so_an_erased_player_leaves_no_trace(server, admin):
    body = body_of("secret-1", "b", "secret-2", side_size=1)
    first = server.call("waves", body)
    for player_id in ("secret-1", "secret-2"):
        correct(admin, "erase", player_id)
    assert "secret" not in str(stored())
    page = text_of(admin.get(Wave.objects.get().get_absolute_url()))
    assert ("Erased player" in page, "secret" in page) == (True, False)
    assert server.call("waves", body) == first


def test_a_waves_page_shows_bands_shapes_gaps_and_who_waited(server, staff):
    report_levels(server, a=2, b=2, c=3, d=3, e=6, f=30, g=30, h=30)
    server.call("waves", body_of("a b", "c d", "e", "f g", "h", "<i>x</i>", wave_id="<b>w</b>"))
    low, high = (record.decision.chosen.gap for record in BalanceDecision.objects.order_by("lobby"))
    page = text_of(staff.get(Wave.objects.get().get_absolute_url()))

    assert f"Under 7 1 0 {low:.1f} 20 or more 1 1 {high:.1f}" in page
    assert f"2 v 2 1 {low:.1f} 2 v solos unlike 1 {high:.1f}" in page
    assert re.search(rf"Lobby 2 No result yet {high:.1f} \d+ 20 or more 6 to 30 2 v solos", page)
    assert "6 <i>x</i> It was among the last to queue" in page
    assert "<b>w</b>" in page
    assert "<b>w</b>" in text_of(staff.get("/waves/"))


def test_the_list_says_what_to_do_first_and_then_filters(server, staff):
    assert "No wave yet" in text_of(staff.get("/waves/"))
    server.call("waves", body_of("a", wave_id="eu"))
    server.call("waves", body_of("a", wave_id="us", mode="team_clash"))
    assert listed(staff.get("/waves/?mode=team_clash"), str) == ["us"]
    assert listed(staff.get("/waves/?wave_id=EU"), str) == ["eu"]


def test_pages_take_no_more_queries_for_larger_waves(server, staff):
    def queries(players):
        tickets = [f"{mark}p{mark}{n}" for n in range(players) for mark in ("", "?")]
        server.call("waves", body_of(*tickets, wave_id=str(players), side_size=1))
        with CaptureQueriesContext(connection) as captured:
            text_of(staff.get("/waves/"))
            page = text_of(staff.get(Wave.objects.latest("pk").get_absolute_url(), {"waiting": 3}))
        assert f"p?{players - 1} The invitation was not accepted" in page
        return len(captured)

    assert queries(2) == queries(60)


def test_the_comparison_is_labelled_simulated_and_follows_its_form(staff):
    response = staff.get("/waves/comparison/?players_per_wave=12&side_size=3&party_percent=0")
    page = text_of(response)
    assert "simulated Figure Waves First come Lobbies 16 16" in page  # 8 timers of 12 players, in sixes
    assert "mismatched parties 0% 0%" in page
    assert [sum(trace["y"]) for figure in figures_of(response) for trace in figure["data"]] == [16] * 4
    assert "Lobbies 0 0" in text_of(staff.get("/waves/comparison/?players_per_wave=2&side_size=10"))


@pytest.mark.parametrize("query", ["players_per_wave=501", "side_size=0", "seed=x"])
def test_the_comparison_refuses_what_it_cannot_simulate(staff, query):
    response = staff.get(f"/waves/comparison/?{query}")
    assert list(response.context["form"].errors) == [query.partition("=")[0]]
    assert not figures_of(response)


@pytest.mark.one_database
def test_the_demo_has_waves_with_results(db):
    ensure_community(players=50, matches=20)
    lobbies = set(WaveLobby.objects.values_list("lobby__external_id", flat=True))
    assert len(lobbies) >= 3
    assert Match.objects.filter(external_id__in=lobbies, has_result=True).count() == len(lobbies)
