"""A match is what its sources say: the first result stands, later ones fill it in, and edits lie on top."""

from itertools import permutations

import pytest
from django.core.management import CommandError
from pytest import approx

from matchmaking.models import MatchSource, ReceivedResult
from ratings.models import Correction, Kill, Match, MatchImport, Player
from tests.support.corrections import correct, decide, field_of, propose, undo
from tests.support.game_server import result_body
from tests.support.history import (
    HEADER,
    T0,
    command,
    game,
    import_matches,
    import_players,
    ratings,
    roster,
    with_file,
    work_off_jobs,
)
from tests.support.pages import text_of
from tests.support.sources import A_BEATS_B, A_WON, B_WON, END, imported, statuses, withdraw

pytestmark = pytest.mark.django_db


def with_scores(first, second):
    rows = game("m", "a", "b", END).splitlines()
    return HEADER.replace("\n", ",team_score\n") + f"{rows[0]},{first}\n{rows[1]},{second}\n"


def send_scores(server, first, second):
    body = result_body("m", "a", "b")
    body["players"][0]["team_score"], body["players"][1]["team_score"] = first, second
    return server.call("results", body)


def scores():
    return Match.objects.values_list("team_1_score", "team_2_score").get()


@pytest.fixture(autouse=True)
def verified_at_the_end(db):
    yield
    command("verify")


def test_a_winner_sent_for_a_lobby_outlives_the_import_of_the_same_result(server, admin):
    server.lobby("m", "a", "b")
    number = imported(A_BEATS_B)
    with_file("import_kills", f"match_id,killed_at,killer_id,victim_id\nm,{T0},a,b\n")
    assert server.call("lobbies/m/result", {"winner": 1})["status"] == "duplicate"
    withdrawal = withdraw(number)
    assert (ratings(), statuses()) == (A_WON, ["accepted"])
    assert Kill.objects.filter(feed__in_force=True).count() == 1
    undo(admin, withdrawal)
    assert (ratings(), statuses(), Match.objects.get().played_at) == (A_WON, ["duplicate"], T0 + END)


def test_scores_that_a_server_sent_too_outlive_the_import_that_filled_them_in(server):
    server.result("m", "a", "b")
    number = imported(with_scores(250, 100))
    assert send_scores(server, 250, 100)["status"] == "duplicate"
    withdraw(number)
    assert scores() == (250, 100)


def test_later_scores_replace_nothing_until_the_earlier_ones_are_undone(server):
    server.result("m", "a", "b")
    number = imported(with_scores(250, 100))
    assert (
        "team_1_score: it differs from the stored one, which stays" in send_scores(server, 300, 0)["warnings"]
    )
    assert scores() == (250, 100)
    withdraw(number)
    assert scores() == (300, 0)


def test_putting_back_a_rosters_import_does_not_bring_back_its_result(admin):
    first, second = imported(HEADER + roster("m", "a", "b", END)), imported(A_BEATS_B)
    withdrawal = withdraw(first)
    assert ratings() == A_WON
    withdraw(second)
    assert not Match.objects.exists()
    undo(admin, withdrawal)
    assert (Match.objects.get().has_result, ratings()) == (False, {"a": 1000, "b": 1000})


@pytest.mark.parametrize("way", ["scoreboard", "the other way round", "winner"])
def test_an_edit_holds_when_a_server_reports_the_game_after_its_import_is_undone(server, admin, way):
    server.lobby("m", "a", "b")
    number = imported(A_BEATS_B)
    edit = correct(admin, "edit", "m", winner=2)
    withdraw(number)
    if way == "winner":
        server.call("lobbies/m/result", {"winner": 1})
    else:
        server.result("m", *("ab" if way == "scoreboard" else "ba"), results=RESULTS[way])
    assert ratings() == B_WON
    undo(admin, edit)
    assert ratings() == A_WON


RESULTS = {"scoreboard": ("win", "loss"), "the other way round": ("loss", "win")}


def test_an_edit_does_not_hold_for_another_game_that_takes_its_id(server, admin):
    number = imported(HEADER + game("m", "y", "z"))
    correct(admin, "edit", "m", winner=2)
    withdraw(number)
    server.result("m", "a", "b")
    assert {player: ratings()[player] for player in "ab"} == A_WON


@pytest.mark.parametrize(
    "steps",
    [
        order
        for order in permutations(["import", "edit", "undo import", "undo edit"])
        if order.index("import") < order.index("undo import")
        and order.index("edit") < order.index("undo edit")
    ],
)
def test_scores_are_edited_imported_and_undone_as_a_pair(server, admin, steps):
    server.result("m", "a", "b")
    is_imported, edited = False, None
    for step in steps:
        if step == "import":
            number, is_imported = imported(with_scores(250, 100)), True
        elif step == "edit":  # Where there are scores already, this changes only one of them.
            edit, edited = correct(admin, "edit", "m", team_1_score=300, team_2_score=100), (300, 100)
        elif step == "undo import":
            withdraw(number)
            is_imported = False
        else:
            undo(admin, edit)
            edited = None
        assert scores() == (edited or ((250, 100) if is_imported else (None, None)))


def test_one_sides_score_is_never_stored_alone(server, admin):
    assert "the other side has none" in send_scores(server, 250, None)["warnings"][-1]
    assert "Give both sides' scores, or neither." in text_of(propose(admin, "edit", "m", team_2_score=100))
    assert "only one side's score" in import_matches(with_scores("", 100).replace("\nm,", "\nother,"))
    assert set(Match.objects.values_list("team_1_score", "team_2_score")) == {(None, None)}


@pytest.mark.parametrize(
    ("sides", "results", "due"), [("ab", "win loss", (250, 100)), ("ba", "loss win", (100, 250))]
)
def test_a_winner_sent_for_a_lobby_fills_in_what_its_scoreboard_lacks(server, sides, results, due):
    server.lobby("m", "a", "b")
    server.result("m", *sides, results=results.split())
    call = {"winner": 1, "team_1_score": 250, "team_2_score": 100, "map": "Dustpool"}
    assert server.call("lobbies/m/result", call)["status"] == "duplicate"
    assert (scores(), Match.objects.get().map, ratings()) == (due, "Dustpool", A_WON)


@pytest.mark.parametrize("way", ["scoreboard", "import"])
def test_a_scoreboard_that_bears_out_a_lobbys_winner_takes_its_place(server, way):
    server.lobby("m", "a", "b")
    server.call("lobbies/m/result", {"winner": 1, "map": "Dustpool"})
    if way == "import":
        import_matches(with_scores(250, 100))
    else:
        assert send_scores(server, 250, 100)["status"] == "accepted"
    match = Match.objects.get()
    assert (match.played_at, match.map, scores(), ratings()) == (T0 + END, "Dustpool", (250, 100), A_WON)


def test_a_rematch_under_the_same_id_does_not_take_the_place_of_a_lobbys_winner(server):
    server.lobby("m", "a", "b")
    server.call("lobbies/m/result", {"winner": 1, "played_at": (T0 + END).isoformat()})
    assert server.result("m", "a", "b", minute=40)[0] == "held"


@pytest.mark.parametrize("change", ["merge", "erase"])
def test_a_lobbys_result_is_still_known_after_a_player_is_merged_or_erased(server, admin, change):
    import_players("player_id\ntwin\n")
    server.lobby("m", "ash", "b")
    server.call("lobbies/m/result", {"winner": 1})
    assert server.call("lobbies/m/result", {"winner": 2})["status"] == "held"
    if change == "merge":
        correct(admin, "merge", "twin", dropped="ash")
    else:
        correct(admin, "erase", "ash")
    assert [server.call("lobbies/m/result", {"winner": n})["status"] for n in (1, 2)] == ["duplicate", "held"]
    assert statuses() == ["accepted", "held"]


def test_undoing_a_merge_gives_a_lobbys_result_back_to_the_account_that_played(server, admin):
    import_players("player_id\ntwin\n")
    server.lobby("m", "a", "b")
    merge = correct(admin, "merge", "twin", dropped="a")
    server.call("lobbies/m/result", {"winner": 1})
    undo(admin, merge)
    assert ratings() == approx({"a": 1078.80, "b": 921.20, "twin": 1000}, abs=0.005)


def test_undoing_the_first_of_two_edits_of_sides_is_refused_if_it_would_empty_a_side(admin):
    import_matches(HEADER + game("m", "a b", "c"))
    first = correct(admin, "edit", "m", **{field_of("team", "a"): 2})
    second = correct(admin, "edit", "m", **{field_of("team", "c"): 1})
    refusal = f"Undoing it would put everyone on one side, because {second} moves players too."
    assert refusal in text_of(decide(admin, first, "preview"))
    assert refusal in text_of(decide(admin, first, "undo", reason="A mistake"))
    undo(admin, second)
    undo(admin, first)
    assert list(Match.objects.get().participants.values_list("team", flat=True)) == [1, 1, 2]


def test_a_result_that_an_import_contradicted_counts_while_that_import_is_undone(server, admin):
    number = imported(A_BEATS_B)
    assert server.result("m", "b", "a")[0] == "held"
    withdrawal = withdraw(number)
    assert (ratings(), statuses()) == (B_WON, ["accepted"])
    assert "These results were held because of it, and will count" in " ".join(
        withdrawal.effect["side_effects"]
    )
    assert "These results contradict or repeat it, and will be held" in text_of(
        decide(admin, withdrawal, "preview")
    )
    undo(admin, withdrawal)
    assert (ratings(), statuses()) == (A_WON, ["held"])


def test_a_match_stays_for_as_long_as_any_import_of_it_does(admin):
    named = HEADER.replace("\n", ",player_name\n") + game("m", "a", "b").replace("\n", ",Ash\n", 1)
    first = imported(named)
    second = imported(named + game("grown", "c", "d"))
    assert MatchSource.objects.filter(record__isnull=False).count() == 0  # A repeat is not stored whole.
    withdrawal = withdraw(first)
    assert (Match.objects.count(), Player.objects.get(external_id="a").name) == (2, "Ash")
    withdraw(second)
    assert (Match.objects.count(), Player.objects.count()) == (0, 0)
    undo(admin, withdrawal)
    assert (ratings(), Player.objects.get(external_id="a").name) == (A_WON, "Ash")


def test_the_same_file_twice_is_one_import():
    withdraw({imported(A_BEATS_B), imported(A_BEATS_B)}.pop())
    assert (MatchImport.objects.count(), Match.objects.count()) == (1, 0)


def test_a_files_scoreboard_in_the_inbox_goes_with_its_import_unless_a_server_sent_it_too(server, admin):
    server.lobby("m", "y", "z")
    number = imported(A_BEATS_B)
    result = ReceivedResult.objects.get()
    admin.post("/inbox/act/", {"action": f"file:{result.pk}", f"target-{result.pk}": "new"})
    withdrawal = withdraw(number)
    assert (Match.objects.count(), statuses()) == (0, [])
    undo(admin, withdrawal)
    assert server.result("m", "a", "b") == ("duplicate", "m~2")
    withdraw(number)
    assert (str(Match.objects.get()), statuses()) == ("m~2", ["filed"])


@pytest.mark.parametrize("is_edited", [False, True])
def test_verify_lists_a_match_that_differs_from_its_sources_and_only_an_admin_changes_it(
    server, admin, is_edited
):
    send_scores(server, 250, 100)
    if is_edited:
        correct(admin, "edit", "m", duration="12:34")
    Match.objects.update(team_2_score=7)
    with pytest.raises(CommandError, match="Match m: differs from its sources"):
        command("verify")
    server.call("results", result_body("m", "a", "b") | {"map": "Dustpool"})
    assert (scores(), Match.objects.get().map) == ((250, 7), "")

    assert "1 match may be stored wrongly" in text_of(admin.get("/"))
    page = admin.get("/inbox/to-check/")
    assert "It has the score 250 to 7, and its sources give the score 250 to 100." in text_of(page)
    address = f"/corrections/rework/{page.context['cards'][0]['listed'].pk}/"
    assert admin.post(address).url == admin.post(address).url
    assert scores() == (250, 7)
    decide(admin, Correction.objects.latest("pk"), "apply")
    work_off_jobs()
    assert (scores(), Match.objects.get().map) == ((250, 100), "Dustpool")
    assert "Nothing to check" in text_of(admin.get("/inbox/to-check/"))
