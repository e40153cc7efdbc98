"""What else is worked out again when an import is undone or put back."""

import pytest

from matchmaking.models import ReceivedResult
from ratings.models import Correction, Match, Participant, Player
from tests.support.corrections import correct, decide, undo
from tests.support.game_server import result_body
from tests.support.history import HEADER, T0, command, game, ratings, roster, work_off_jobs
from tests.support.pages import text_of
from tests.support.sources import A_BEATS_B, A_WON, END, imported, statuses, withdraw

pytestmark = pytest.mark.django_db
STRANGERS = HEADER + game("m", "y", "z")


@pytest.fixture(autouse=True)
def verified_at_the_end(db):
    yield
    work_off_jobs()
    command("verify")


def match_ids():
    return sorted(Match.objects.values_list("external_id", flat=True))


def naming_a(name, *match_ids):
    rows = (
        game(match_id, "a", "b", END * ord(match_id)).replace("\n", f",{name}\n", 1) for match_id in match_ids
    )
    return HEADER.replace("\n", ",player_name\n") + "".join(rows)


def name_of_a():
    return Player.objects.get(external_id="a").name


def test_a_game_that_a_server_sent_under_another_id_counts_once_throughout(server, admin):
    number = imported(A_BEATS_B)
    assert server.result("n", "a", "b")[0] == "held"
    withdrawal = withdraw(number)
    assert (match_ids(), ratings()) == (["n"], A_WON)
    undo(admin, withdrawal)
    assert (match_ids(), ratings(), statuses()) == (["m"], A_WON, ["held"])


def test_a_copy_goes_to_its_own_lobby_when_the_import_that_it_copied_is_undone(server):
    server.lobby("lobby", "a", "b")
    number = imported(A_BEATS_B)
    assert server.result("lobby", "a", "b") == ("duplicate", "m")
    withdraw(number)
    assert (match_ids(), ratings()) == (["lobby"], A_WON)


@pytest.mark.parametrize("file", [STRANGERS, HEADER + roster("m", "y", "z")])
def test_a_servers_game_of_other_players_makes_way_and_is_not_voided_meanwhile(server, admin, file):
    number = imported(file)
    correct(admin, "void", "m")
    assert server.result("m", "a", "b")[0] == "held"
    withdrawal = withdraw(number)
    assert {player: ratings()[player] for player in "ab"} == A_WON
    undo(admin, withdrawal)
    assert (statuses(), Match.objects.get().voided) == (["held"], True)


@pytest.mark.parametrize(("kind", "fields"), [("void", {}), ("edit", {"winner": 2})])
def test_putting_back_never_moves_a_correction_to_another_game(server, admin, kind, fields):
    withdrawal = withdraw(imported(A_BEATS_B))
    server.result("m", "a", "b", minute=600)
    correction = correct(admin, kind, "m", **fields)
    assert f"{correction} applies to the game that m is now" in text_of(decide(admin, withdrawal, "preview"))


def test_an_import_comes_back_after_the_game_that_took_its_id_has_gone(server, admin):
    withdrawal = withdraw(imported(A_BEATS_B))
    server.call("results", result_body("m", "y", "z") | {"played_at": "2099-01-01T00:00:00Z"})
    result = ReceivedResult.objects.get()
    for action in ("file", "undo"):
        admin.post("/inbox/act/", {"action": f"{action}:{result.pk}", f"target-{result.pk}": "new"})
    undo(admin, withdrawal)
    assert match_ids() == ["m"]


def test_a_roster_that_was_held_for_sharing_an_id_gets_it():
    first = imported(STRANGERS)
    imported(HEADER + roster("m", "a", "b", END))
    withdraw(first)
    assert (match_ids(), ratings()) == (["m"], {"a": 1000, "b": 1000})


def test_the_preview_of_putting_back_counts_an_edited_match(admin, monkeypatch):
    number = imported(A_BEATS_B)
    correct(admin, "edit", "m", map="Dustpool")
    withdrawal = withdraw(number)
    monkeypatch.setattr("ratings.ledger.changes.MOST_MATCHES_TRACED", 0)
    decide(admin, withdrawal, "preview")
    work_off_jobs()
    page = text_of(admin.get(withdrawal.get_absolute_url())).partition("What it did")[0]
    assert "1 match changed directly" in page
    assert "1078.80" in page


def test_a_preview_does_not_name_whoever_later_gets_the_keys_that_it_tried(server, admin):
    number = imported(STRANGERS)
    server.result("m", "a", "b")
    admin.post(f"/corrections/import/{number}/withdraw/", {"reason": "A mistake"})
    server.result("unrelated", "stranger", "outsider", minute=500)
    proposal = Correction.objects.get()
    page = text_of(admin.get(proposal.get_absolute_url()))
    assert [word for word in ("unrelated", "stranger", "outsider") if word in page] == []
    correct(admin, "edit", "unrelated", map="Dustpool")
    assert "The correction is applied" in text_of(decide(admin, proposal, "apply"))


def test_a_name_stays_for_as_long_as_any_source_gives_it(server):
    server.result("old", "a", "b", minute=-100)
    late, early, grown = (imported(naming_a("Ash", *ids)) for ids in ("n", "m", "mno"))
    for number, due in ((grown, "Ash"), (late, "Ash"), (early, "a")):
        withdraw(number)
        assert name_of_a() == due


def test_a_name_does_not_pass_to_an_import_that_gave_none():
    first = imported(naming_a("Wrong", "m"))
    imported(naming_a("", "m", "n"))
    withdraw(first)
    assert name_of_a() == "a"


def test_a_name_that_a_server_gave_in_a_duplicate_stays(server):
    number = imported(
        HEADER.replace("\n", ",player_name\n") + game("m", "a", "b", END).replace("\n", ",Ash\n", 1)
    )
    body = result_body("m", "a", "b")
    body["players"][0]["player_name"] = "Ash"
    server.call("results", body)
    withdraw(number)
    assert name_of_a() == "Ash"


def test_a_winner_that_is_sent_again_with_the_right_time_counts(server):
    server.lobby("m", "a", "b")
    times = ("2099-01-01T00:00:00Z", (T0 + END).isoformat())
    answers = [server.call("lobbies/m/result", {"winner": 1, "played_at": at})["status"] for at in times]
    assert (answers, ratings()) == (["held", "accepted"], A_WON)


def test_a_bots_score_may_come_late(server):
    body = result_body("m", "a", "b")
    bot = {"player_id": "bot", "is_bot": True, "team": 1}
    for line in (bot, bot | {"score": 7}):
        server.call("results", body | {"players": [*body["players"], line]})
    assert Participant.objects.get(bot_id="bot").score == 7
