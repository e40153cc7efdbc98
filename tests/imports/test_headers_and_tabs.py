import csv
import hashlib
import io
import json
from datetime import time, timedelta
from zipfile import ZipFile

import openpyxl
import pytest
from django.core.management import CommandError

from elefrac_admin.tablefile.grids import text_grids
from elefrac_admin.tablefile.outline import outline_of
from ratings.models import Match, MatchImport, Participant, Player
from tests.support.history import import_matches, import_players

MODE = ("--mode", "dominion")
FIVES = (
    "played_at,team_1,,,,,team_2,,,,,winner\n"
    "2026-03-01,a,b,c,d,e,f,g,h,i,j,1\n"
    "2026-03-02,f,b,c,d,e,a,g,h,i,j,2\n"
)
TWO_ROWS = (
    "Date,Blue,,,Red,,\n"
    ",Keeper,Striker,Goals,Keeper,Striker,Goals\n"
    "2026-03-01,a,b,10,c,d,4\n"
    "2026-03-02,a,c,7,b,d,10\n"
)


def workbook(merged=(), formats=None, **sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in csv.reader(io.StringIO(rows)) if isinstance(rows, str) else rows:
            sheet.append([cell or None for cell in row])
        for cells in merged:
            sheet.merge_cells(cells)
        for address, number_format in (formats or {}).items():
            sheet[address].number_format = number_format
    book.save(saved)
    return saved.getvalue()


def columns(*pairs):
    return [word for pair in pairs for word in ("--column", pair)]


def games():
    def side(match, team):
        lines = Participant.objects.filter(match=match, team=team)
        return "".join(sorted(lines.values_list("account__external_id", flat=True)))

    return [(side(match, 1), side(match, 2), match.winner) for match in Match.objects.order_by("played_at")]


@pytest.mark.parametrize(
    "content",
    [FIVES, f"Our league,,,,,,,,,,,\n{FIVES}", workbook(["B1:F1", "G1:K1"], Games=FIVES)],
    ids=["csv", "under a heading", "workbook"],
)
def test_a_title_merged_over_five_columns_gives_a_5v5(db, content):
    import_matches(content, *MODE)
    assert games() == [("abcde", "fghij", 1), ("bcdef", "aghij", 2)]


def test_a_workbook_says_where_a_merged_title_ends(db):
    rows = "played_at,winner,team_1,,team_2\n2026-03-01,1,a,b,c,d,e,rain\n"
    said = import_matches(workbook(["C1:D1", "E1:G1"], Games=rows), *MODE)
    assert games() == [("ab", "cde", 1)]
    assert "Ignored the column #8, which has no title and holds 'rain'" in said


@pytest.mark.parametrize(
    ("rows", "ignored"),
    [
        ("played_at,winner,team_1,team_2,\n2026-03-01,1,a,b,rain\n", "#5"),
        ("played_at,team_1,,team_2,,winner\n2026-03-01,a,3,b,1,1\n", "#3"),
        ("played_at,team_1,team_2,winner,\n2026-03-01,a,b,1,2\n2026-03-01,a,b,1,\n", "#5"),
    ],
)
def test_remarks_and_scores_with_no_title_are_not_players_and_are_pointed_out(db, rows, ignored):
    assert f"Ignored the column {ignored}, which has no title" in import_matches(rows, *MODE)
    assert games()[0] == ("a", "b", 1)


def test_untitled_columns_that_would_make_sides_uneven_are_a_question(db):
    rows = "played_at,winner,team_1,,team_2,,\n2026-03-01,1,a,b,c,d,rain\n"
    with pytest.raises(CommandError, match="--column team_1=#3 --column team_1=#4 --column team_2=#5"):
        import_matches(rows, *MODE)
    import_matches(rows, *MODE, *columns("team_1=#3", "team_1=#4", "team_2=#5", "team_2=#6"))
    assert games() == [("ab", "cd", 1)]


@pytest.mark.parametrize(
    "content", [TWO_ROWS, workbook(["A1:A2", "B1:D1", "E1:G1"], Games=TWO_ROWS)], ids=["csv", "workbook"]
)
@pytest.mark.parametrize(
    "mapping",
    [
        "played_at=Date|team_1=Blue|team_2=Red|team_1_score=Blue Goals|team_2_score=Red Goals",
        "played_at=#1|team_1=#2|team_1=#3|team_2=#5|team_2=#6|team_1_score=#4|team_2_score=#7",
    ],
)
def test_a_header_of_two_rows(db, content, mapping):
    import_matches(content, *MODE, *columns(*mapping.split("|")))
    assert games() == [("ab", "cd", 1), ("ac", "bd", 2)]


def test_two_columns_with_one_title_are_told_apart_by_position(db):
    rows = "played_at,team_1,team_2,winner,winner\n2026-03-01,a,b,1,2\n"
    with pytest.raises(CommandError, match="--column winner=#4 or --column winner=#5"):
        import_matches(rows, *MODE)
    with pytest.raises(CommandError, match="no column called '#6'"):
        import_matches(rows, *MODE, *columns("winner=#6"))
    import_matches(rows, *MODE, *columns("winner=#5"))
    assert games() == [("a", "b", 2)]


def test_a_real_title_wins_over_a_position(db):
    import_matches("played_at;#3;#2;winner\n2026-03-01;a;b;1\n", *MODE, *columns("team_1=#3", "team_2=#2"))
    assert games() == [("a", "b", 1)]


def test_positions_never_take_the_first_game_for_a_header(db):
    with pytest.raises(CommandError, match="Row 1 looks like data"):
        import_matches(
            "2026-03-01,a,b,1\n2026-03-02,a,b,2\n",
            *MODE,
            *columns("played_at=#1", "team_1=#2", "team_2=#3", "winner=#4"),
        )


@pytest.mark.parametrize(
    ("rows", "titles", "references"),
    [
        (FIVES, "played_at" + "|team_1" * 5 + "|team_2" * 5 + "|winner", None),
        (TWO_ROWS, "Date|Blue Keeper|Blue Striker|Blue Goals|Red Keeper|Red Striker|Red Goals", ""),
        (",Blue,,Red,\nDay,A,B,C,D\n1,a,b,c,d\n2,a,c,b,d\n", "Day|Blue A|Blue B|Red C|Red D", ""),
        ("Won,,,Lost,,\na,b,c,d,e,f\nd,a,c,b,e,f\n", "Won|Won|Won|Lost|Lost|Lost", "#1|#2|#3|#4|#5|#6"),
        ("Who,Goals,Who,#3,\na,1,b,2,x\n", "Who|Goals|Who|#3|#5", "#1|Goals|#03|#3|#5"),
        ("id,name,\nash,ash,new\nbo,bo,\n", "id|name|name", "id|#2|#3"),
        ("Blue,Red,Winner\na,b,Blue\nc,d,Red\n", "Blue|Red|Winner", ""),
    ],
)
def test_an_outline_gives_each_column_a_title_and_a_reference(rows, titles, references):
    outline = outline_of(text_grids(rows))
    assert "|".join(outline.titles) == titles
    if references is not None:
        assert "|".join(outline.references) == (references or titles)


def test_a_header_is_known_by_the_titles_that_are_written_in_it(db):
    stored = hashlib.sha256(b"['played_at', 'team_1', 'team_2', 'winner']").hexdigest()
    import_matches(FIVES, *MODE)
    assert MatchImport.objects.get().header == outline_of(text_grids(FIVES)).digest == stored


SPRING = "played_at,team_1,team_2,winner\n2026-03-01,a,b,1\n"
AUTUMN = "Autumn season\nwinner,team_2,map,team_1,played_at\n2,c,Dunes,a,2026-09-01\n"
BOTH = ("--sheet", "Spring", "--sheet", "autumn", *MODE)


def test_sheets_are_read_as_one_table_whatever_the_order_of_their_columns(db):
    book = workbook(Autumn=AUTUMN, Notes="Bring chalk", Spring=SPRING)
    with pytest.raises(CommandError, match="--sheet Autumn --sheet Spring"):
        import_matches(book, *MODE)
    with pytest.raises(CommandError, match=r"no sheet called 'Winter'. Its sheets are Autumn, Notes, Spring"):
        import_matches(book, "--sheet", "Winter", *MODE)
    import_matches(book, "--sheet", "Spring", *MODE)
    assert games() == [("a", "b", 1)]
    import_matches(book, *BOTH)
    assert games() == [("a", "b", 1), ("a", "c", 2)]
    assert Match.objects.latest("played_at").map == "Dunes"


def test_sheets_with_merged_titles_of_different_widths(db):
    twos = "played_at,team_1,,team_2,,winner\n2026-02-01,a,b,c,d,2\n"
    import_matches(workbook(Spring=twos, Autumn=FIVES), *BOTH)
    assert games() == [("ab", "cd", 2), ("abcde", "fghij", 1), ("bcdef", "aghij", 2)]


def test_a_message_names_the_sheet_and_its_own_row(db):
    book = workbook(Spring=SPRING + "Total,,,1\n", Autumn=AUTUMN + "1,c,,a,soon\n")
    with pytest.raises(CommandError) as refusal:
        import_matches(book, *BOTH)
    assert "Row 3 of the sheet 'Spring' looks like a total" in str(refusal.value)
    assert "Row 4 of the sheet 'Autumn', column played_at, 'soon'" in str(refusal.value)


def test_a_column_that_is_renamed_in_a_later_sheet_is_not_half_read(db):
    with pytest.raises(CommandError, match="has the column winner, and 'Autumn' has Result instead"):
        import_matches(workbook(Spring=SPRING, Autumn=SPRING.replace("winner", "Result")), *BOTH)


def test_a_line_break_in_a_cell_separates_names(db):
    import_matches(workbook(Games=SPRING.replace(",a,", ',"a_x000D_\nc",')), *MODE)
    assert games() == [("ac", "b", 1)]


@pytest.mark.parametrize(
    ("cell", "number_format", "seconds"),
    [
        (time(12, 34), "h:mm", 754),
        (time(0, 45), "h:mm", 45),
        (timedelta(hours=25, minutes=10), "[h]:mm", 1510),
        (time(0, 12, 34), "mm:ss", 754),
        (time(0, 45), "h:mm:ss", 2700),
        (time(1, 2, 3), "h:mm:ss", 3723),
        (time(12, 34), "hh:mm:ss", None),
        ("12:34:00", "@", None),
        ("1:05:00", "@", 3900),
        (timedelta(hours=25, minutes=10), "[h]:mm:ss", None),
    ],
)
def test_a_duration_is_read_as_it_was_typed_or_not_at_all(db, cell, number_format, seconds):
    rows = [["played_at", "team_1", "team_2", "winner", "duration"], ["2026-03-01", "a", "b", 1, cell]]
    said = import_matches(workbook(formats={"E2": number_format}, Games=rows), *MODE)
    assert Match.objects.get().duration == seconds
    assert ("could be hours and minutes" in said) == (seconds is None)


def zipped(members):
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


OTHER_FORMATS = {
    "JSON": json.dumps([{"player_id": "a"}], indent=2),
    "JSON. Save it as CSV": '\ufeff{"players": []}',
    "a PDF": b"%PDF-1.7\n\xe2\xe3",
    "a web page": '<HTML xmlns:x="urn:schemas-microsoft-com:office:excel"><table>',
    "XML": '<?xml version="1.0"?><Workbook>',
    "an OpenDocument file": zipped({"mimetype": "", "content.xml": ""}),
    "an Apple Numbers file": zipped({"Index/Document.iwa": ""}),
    "a zip of other files": zipped({"games.csv": ""}),
    "a Strict Open XML workbook": zipped(
        {"_rels/.rels": '<Relationship Type="http://purl.oclc.org/ooxml/officeDocument/relationships/x"/>'}
    ),
}


@pytest.mark.parametrize("what", OTHER_FORMATS)
def test_another_format_is_refused_by_its_name(db, what):
    with pytest.raises(CommandError, match=f"This is {what}"):
        import_players(OTHER_FORMATS[what])


def test_a_title_in_brackets_is_not_json(db):
    import_players("[player_id],[player_name]\na,Ash\n")
    assert Player.objects.get().external_id == "a"
