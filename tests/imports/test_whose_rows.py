"""A sheet is known again, and its rows are compared with its own earlier rows alone."""

from random import Random

import pytest
from django.core.management import CommandError

from matchmaking.models import KnownName, KnownRow
from ratings.models import Match, MatchImport, Player
from tests.support.erasure import columns_holding, erase
from tests.support.history import command, import_matches, import_players, ratings, with_file
from tests.support.rollback import rolled_back
from tests.support.sheets import games, sheet

pytestmark = pytest.mark.django_db

TITLES = "played_at,team_1,team_2,winner\n"
ROWS = "03/04/2026 23:30,Ada,Bo,1\n03/05/2026 20:00,Ada,Cy,2\n03/06/2026 20:00,Bo,Cy,1\n"
LATER = "03/07/2026 20:00,Cy,Ada,2\n"
FIRST = ("--date-order", "dmy")
OTHER_READINGS = [(*FIRST, "--timezone", "America/Chicago"), ("--date-order", "mdy")]


def stored():
    return list(Match.objects.order_by("external_id").values_list("external_id", "played_at", "mode"))


def read_again(content, *options):
    return with_file("read_again", content, "--mode", "dominion", *options)[1]


def forget_sheets():
    """Leaves the site as an earlier version would have."""
    KnownRow.objects.all().delete()
    KnownName.objects.all().delete()


@pytest.mark.parametrize("is_remembered", [True, False])
@pytest.mark.parametrize("options", OTHER_READINGS)
def test_another_reading_adds_nothing_until_the_sheet_is_read_again(options, is_remembered):
    with rolled_back():
        sheet(TITLES + ROWS + LATER, *options)
        expected = ratings(), sorted(at for _, at, _ in stored())
    sheet(TITLES + ROWS, *FIRST)
    if not is_remembered:
        forget_sheets()
    before = stored()
    assert "3 stored rows would now be read differently" in sheet(TITLES + ROWS, *options)
    with pytest.raises(CommandError, match="run read_again"):
        sheet(TITLES + ROWS + LATER, *options, "--skip-bad")
    assert "3 stored matches read again" in read_again(TITLES + ROWS + LATER, *options, "--dry-run")
    assert stored() == before

    read_again(TITLES + ROWS + LATER, *options)
    assert (ratings(), sorted(at for _, at, _ in stored())) == expected
    assert {row[0] for row in before} < {row[0] for row in stored()}
    assert "0 new, 4 already stored" in sheet(TITLES + ROWS + LATER, *options)
    with pytest.raises(CommandError, match="No stored row would be read differently"):
        read_again(TITLES + ROWS + LATER, *options)
    command("verify")


def test_a_void_holds_when_its_sheet_is_read_again():
    sheet(TITLES + ROWS, *FIRST)
    sheet(TITLES + ROWS + LATER, *FIRST)
    command("void_match", stored()[0][0], "--reason", "A test game")
    read_again(TITLES + ROWS + LATER, "--date-order", "mdy")
    assert Match.objects.count() == 4
    assert Match.objects.get(voided=True).played_at.isoformat() == "2026-03-04T23:30:00+00:00"


def test_reading_again_loses_no_row_that_has_left_the_sheet():
    sheet(TITLES + ROWS + LATER, *FIRST)
    before = stored()
    with pytest.raises(CommandError, match="no longer has these matches"):
        read_again(TITLES + ROWS, "--date-order", "mdy")
    assert stored() == before


def test_reading_again_undoes_nothing_if_the_new_import_fails(monkeypatch):
    sheet(TITLES + ROWS, *FIRST)
    before = stored()
    monkeypatch.setattr("matchmaking.imports.sheets.Sheet.remember", lambda self: 1 / 0)
    with pytest.raises((CommandError, ZeroDivisionError)):
        read_again(TITLES + ROWS, "--date-order", "mdy")
    assert stored() == before
    assert MatchImport.objects.get().state == MatchImport.State.LIVE


def test_the_same_sheet_under_another_mode_does_not_count_twice():
    sheet(TITLES + ROWS, *FIRST)
    assert "read differently" in import_matches(TITLES + ROWS, *FIRST, "--mode", "team_clash")
    assert len(stored()) == 3


def test_a_zone_changes_nothing_for_rows_with_only_a_date():
    content = f"{TITLES}2026-03-04,Ada,Bo,1\n"
    sheet(content)
    assert "0 new, 1 already stored" in sheet(content, "--timezone", "Pacific/Auckland")


@pytest.mark.parametrize("is_remembered", [True, False])
def test_a_sheet_of_another_game_on_the_same_evenings_counts_too(is_remembered):
    sheet(f"{TITLES}2026-03-04,Ada,Bo,1\n2026-03-11,Ada,Cy,1\n")
    if not is_remembered:
        forget_sheets()
    darts = f"{TITLES}2026-03-04,Ada,Bo,1\n2026-03-11,Ada,Bo,2\n"
    assert "2 new" in import_matches(darts, "--mode", "team_clash")
    assert "0 new, 2 already stored" in import_matches(darts, "--mode", "team_clash")
    assert len(stored()) == 4


def test_sheets_with_the_same_titles_and_mode_are_told_apart_by_name():
    upstairs, downstairs = f"{TITLES}2026-03-04,Ada,Bo,1\n", f"{TITLES}2026-03-04,Ada,Bo,2\n"
    sheet(upstairs)
    assert "give it a name with --source" in sheet(downstairs)
    assert "1 new" in sheet(downstairs, "--source", "Downstairs")
    assert "0 new, 1 already stored" in sheet(downstairs, "--source", "downstairs")
    assert games() == ["Ada > Bo", "Bo > Ada"]


def test_a_sheet_that_gains_a_column_is_the_same_sheet():
    sheet(TITLES + ROWS, *FIRST)
    wider = (TITLES + ROWS + LATER).replace("\n", ",notes\n")
    assert "1 new, 3 already stored" in sheet(wider, *FIRST)


@pytest.mark.parametrize("is_remembered", [True, False])
def test_a_name_stays_with_its_player_after_a_rename(is_remembered):
    import_players("player_id,player_name\n17,Ada\n")
    sheet(TITLES + ROWS, *FIRST)
    if not is_remembered:
        forget_sheets()
    import_players("player_id,player_name\n17,Zed\n" + "18,Ada\n" * is_remembered)
    assert "1 new, 3 already stored" in sheet(TITLES + ROWS + LATER, *FIRST)
    assert games() == ["17 > Bo", "Cy > 17", "Bo > Cy", "17 > Cy"]


def test_an_undone_import_forgets_whom_its_names_meant():
    import_players("player_id,player_name\n17,Ada\n")
    sheet(TITLES + ROWS, *FIRST)
    command("undo_import", "--reason", "That was another Ada")
    import_players("player_id,player_name\n17,Zed\n18,Ada\n")
    assert "3 new" in sheet(TITLES + ROWS, "--date-order", "mdy")
    assert games()[0] == "18 > Bo"


def test_a_sheet_grows_after_a_merge():
    sheet(f"{TITLES}2026-03-04,Ada,Bo,1\n2026-03-05,Adda,Bo,1\n")
    command("merge_players", "Ada", "Adda", "--reason", "A slip")
    grown = f"{TITLES}2026-03-04,Ada,Bo,1\n2026-03-05,Adda,Bo,1\n2026-03-06,Adda,Bo,2\n"
    assert "1 new, 2 already stored" in sheet(grown)
    assert games() == ["Ada > Bo", "Ada > Bo", "Bo > Ada"]


def test_lists_that_an_earlier_version_took_for_names_stay_duplicates_until_read_again():
    content = f"{TITLES}2026-03-04,Ada & Cy,Bo & Di,1\n2026-03-05,Ada & Bo,Cy & Di,1\n"
    sheet(content, "--names-between", ",")
    forget_sheets()
    with rolled_back():
        said = sheet(content)
    assert "0 new, 2 already stored" in said
    assert "use --names-between '&'" in said
    assert "read differently" in sheet(content, "--names-between", "&")
    read_again(content, "--names-between", "&")
    assert games() == ["Ada Cy > Bo Di", "Ada Bo > Cy Di"]
    assert Player.objects.count() == 4


def test_a_sheet_grows_after_an_erasure_without_bringing_the_name_back(admin):
    content = f"{TITLES}2026-03-04,Quillon,Bo,1\n"
    sheet(content)
    erase(admin, "Quillon")
    assert "1 new, 1 already stored" in sheet(f"{content}2026-03-05,Quillon,Bo,2\n")
    assert Player.objects.count() == 2
    assert columns_holding("Quillon") == []


def test_rows_of_someone_erased_who_was_typed_by_name_are_not_called_changed(admin):
    import_players("player_id,player_name\nacct-17,Quillon\n")
    sheet(content := f"{TITLES}2026-03-04,Quillon,Bo,1\n")
    erase(admin, "acct-17")
    assert "have changed" not in sheet(f"{content}2026-03-05,Quillon,Bo,2\n")
    assert (Match.objects.count(), columns_holding("Quillon")) == (2, [])


def season(seed, length=60):
    random = Random(seed)
    return [",".join(random.sample(["Ada", "Bo", "Cy", "Di", "Ed"], 2)) + "\n" for _ in range(length)]


@pytest.mark.parametrize("told_apart_by", [("--source", "2025"), ("--mode", "team_clash")])
def test_two_undated_seasons_of_a_small_club_both_count(told_apart_by):
    first, second = ("winners,losers\n" + "".join(season(seed)) for seed in (1, 2))
    sheet(first, "--in-order")
    with pytest.raises(CommandError, match="do not continue the sheet"):
        sheet(second, "--in-order")
    assert "60 new" in sheet(second, "--in-order", *told_apart_by)
    assert Match.objects.count() == 120


def test_an_undated_sheet_may_drop_its_oldest_rows():
    rows = season(1)
    sheet("winners,losers\n" + "".join(rows[:40]), "--in-order")
    assert "20 new, 25 already stored" in sheet("winners,losers\n" + "".join(rows[15:]), "--in-order")
    assert games() == [row.strip().replace(",", " > ") for row in rows]


def test_two_named_sheets_may_have_a_row_in_common():
    sheet(f"{TITLES}2026-01-01,Ada,Bo,1\n2026-01-02,Cy,Bo,1\n", "--source", "up")
    assert "1 new" in sheet(f"{TITLES}2026-01-01,Ada,Bo,1\n", "--source", "down")


def three_games(titles, row):
    pairs = enumerate([("Ada", "Bo"), ("Cy", "Ada"), ("Bo", "Cy")], 1)
    return f"{titles}\n" + "".join(row.format(n=n, won=won, lost=lost) + "\n" for n, (won, lost) in pairs)


@pytest.mark.parametrize(
    "other_form",
    [
        three_games(TITLES.strip(), "2026-03-0{n} 20:00,{won},{lost},1"),
        three_games(TITLES.strip(), "2025-03-0{n} 20:00:13,{won},{lost},1"),
        three_games(TITLES.strip(), "2026-03-0{n} 20:00:13,{lost},{won},2"),
        three_games(f"match_id,{TITLES.strip()}", "g{n},2026-03-0{n} 20:00:13,{won},{lost},1"),
        three_games("winners,losers", "{won},{lost}"),
    ],
    ids=["no seconds", "another year", "sides swapped", "ids added", "no dates"],
)
@pytest.mark.parametrize("direction", [1, -1])
def test_a_sheet_whose_every_row_changes_a_little_never_counts_twice(other_form, direction):
    first, second = [three_games(TITLES.strip(), "2026-03-0{n} 20:00:13,{won},{lost},1"), other_form][
        ::direction
    ]
    sheet(first, "--in-order")
    if "match_id" not in first:  # Rows that have only lost their ids are known by their cells.
        assert "3 stored rows would now be read differently" in sheet(second, "--in-order")
        read_again(second, "--in-order")
    assert games() == ["Ada > Bo", "Cy > Ada", "Bo > Cy"]
    assert "0 new, 3 already stored" in sheet(second, "--in-order")
