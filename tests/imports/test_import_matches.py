import io

import openpyxl
import pytest
from django.core.management import CommandError
from pytest import approx

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.jobs.models import Job
from ratings.models import Match, MatchRating, Player
from tests.support import example
from tests.support.history import HEADER, derived_state, game, import_matches, ratings, roster

pytestmark = pytest.mark.django_db

WITH_DAMAGE = "match_id,played_at,mode,player_id,team,result,damage\nm,2026-03-01,dominion,a,1,win,10\n"


def test_the_same_file_again_changes_nothing(example_history):
    before = derived_state()
    header, *rows = example.MATCHES.replace(",a,", ",other-label,").splitlines(keepends=True)
    assert "0 new, 5 already stored" in import_matches(header + "".join(reversed(rows)))
    assert derived_state() == before


def test_a_dry_run_reports_and_leaves_no_trace():
    summary = import_matches(example.MATCHES, "--dry-run")
    assert "5 new" in summary
    assert "Rated: 3." in summary
    assert not any(model.objects.exists() for model in (Match, Player, Job, AuditEntry))


def test_bots_and_spectators_are_not_players(example_history):
    import_matches(HEADER + game("s", "ash", "dune") + "s,2026-03-01T20:00Z,dominion,watcher,Spectator,\n")
    assert ratings().keys() == example.FINAL_RATINGS.keys()


def test_a_roster_is_not_rated_until_its_result_comes():
    import_matches(HEADER + roster("m", "a", "b"))
    assert (ratings(), MatchRating.objects.get().unrated) == ({"a": 1000, "b": 1000}, "no_result")

    import_matches(HEADER + game("m", "b", "a"))
    import_matches(HEADER + roster("m", "a", "b"))
    assert ratings() == approx({"a": 921.20, "b": 1078.80}, abs=0.005)


def test_a_stored_result_is_never_replaced():
    import_matches(HEADER + game("m", "a", "b"))
    with pytest.raises(
        CommandError, match="Row 4, column match_id, 'm': a different result is already stored"
    ):
        import_matches(HEADER + game("new", "c", "d") + game("m", "b", "a"))
    assert ratings() == approx({"a": 1078.80, "b": 921.20}, abs=0.005)


def test_a_leaver_marked_as_a_loss_is_rated_with_their_side():
    rows = ["a,1,win,", "quitter,1,loss,yes", "b,2,loss,"]
    import_matches(
        "match_id,played_at,mode,player_id,team,result,left\n"
        + "".join(f"m,2026-03-01,dominion,{r}\n" for r in rows)
    )
    assert ratings()["quitter"] == approx(1078.80, abs=0.005)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("m,2026-03-01,dominion,b,2,loss,NaN", "column damage, 'NaN': expected a number from 0"),
        ("m,2026-03-01,dominion,b,2,loss,inf", "column damage, 'inf'"),
        ("m,2026-03-01,dominion,b,2,loss,1e999", "column damage, '1e999'"),
        ("m,2026-03-01,dominion,b,2,loss,-1", "column damage, '-1'"),
        ("m,2026-03-01,dominion,b,3,loss,", "column team, '3': expected 1 or 2"),
        ("m,2026-03-01,dominion,b,-2,loss,", "column team, '-2'"),
        ("m,2026-03-01,dominion,b,,loss,", "column team, empty"),
        ("m,2026-03-01,dominion,b,2,,", "column result, empty"),
        ("m,2026-03-01,dominion,b,2,win,", "column result, 'win': contradicts the win of a"),
        ("m,2026-03-01,dominion,b,2,draw,", "column result, 'draw': contradicts"),
        ("m,2026-03-01,dominion,a,2,loss,", "column player_id, 'a': this player is already in the match"),
        ("m,2026-03-01,dominion,,2,loss,", "column player_id, empty: a value is required"),
        ("m,2026-03-01,chess,b,2,loss,", "column mode, 'chess': expected one of dominion"),
        ("m,2026-03-01,team_clash,b,2,loss,", "column mode, 'team_clash': expected dominion, as row 2"),
        ("m,2026-03-02,dominion,b,2,loss,", "column played_at, .*as row 2"),
        ("m,soon,dominion,b,2,loss,", "column played_at, 'soon'"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(row, message):
    with pytest.raises(CommandError, match=f"Row 3, {message}"):
        import_matches(f"{WITH_DAMAGE}{row}\n")
    assert not Match.objects.exists()
    assert not Player.objects.exists()
    assert Job.objects.get().status == "failed"


def test_a_huge_roster_is_refused():
    with pytest.raises(CommandError, match="at most 500 players"):
        import_matches(HEADER + game("m", " ".join(map(str, range(500))), "x"))


def test_the_summary_warns_of_matches_in_the_future():
    assert "Dated in the future: 1" in import_matches(HEADER + game("m", "a", "b", "2126-03-01"))


def test_names_given_for_a_stored_match_are_kept():
    import_matches(HEADER + game("m", "a", "b"))
    import_matches(HEADER.replace("\n", ",player_name\n") + game("m", "a", "b").replace("win", "win,Ann"))
    assert Player.objects.get(external_id="a").name == "Ann"


def test_an_export_rates_what_an_interrupted_import_left(monkeypatch):
    monkeypatch.setattr("matchmaking.imports.importing.rate_waiting_changes", lambda progress: 1 / 0)
    with pytest.raises(CommandError):
        import_matches(HEADER + game("m", "a", "b"))
    assert ratings() == approx({"a": 1078.80, "b": 921.20}, abs=0.005)


def test_a_workbook_of_several_months_is_not_half_read():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(HEADER.strip().split(","))
    book.create_sheet("Feb").append([*HEADER.strip().split(","), "exiles"])
    book.save(saved)
    with pytest.raises(CommandError, match="Sheet, Feb all hold matches"):
        import_matches(saved.getvalue())


def test_an_id_that_lost_its_zeros_since_the_last_file_is_pointed_out():
    import_matches(HEADER + game("m1", "007", "Ash") + game("m2", "ash", "b"))
    summary = import_matches(HEADER + game("m3", "7", "b"))
    assert "The ids '007' and '7' look alike" in summary
    assert "Ash" not in summary
