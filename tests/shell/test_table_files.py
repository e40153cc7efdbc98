import io
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from elefrac_admin.errors import Refusal
from elefrac_admin.tablefile.layout import Id, Layout, Number, PlayerId, Text, Time, YesNo
from elefrac_admin.tablefile.reader import TableFile
from elefrac_admin.tablefile.source import Source

LAYOUT = Layout(
    "test",
    (
        PlayerId("player_id", required=True),
        Text("name"),
        Time("at"),
        Number("damage", 0, 1e9, whole=False),
        YesNo("left"),
    ),
)
CLEAN = "player_id,name,at,damage,left\n007,Zoë,2026-03-02T20:00:00Z,1234.5,true\nb,,,,\n"
MOMENT = datetime(2026, 3, 2, 20, tzinfo=UTC)
ROWS = [{"player_id": "007", "name": "Zoë", "at": MOMENT, "damage": 1234.5, "left": True}, {"player_id": "b"}]


@pytest.fixture
def open_file(tmp_path):
    def opened(content, **options):
        path = tmp_path / "file"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return TableFile(Source(str(path), "file", **options), LAYOUT)

    return opened


@pytest.fixture
def read(open_file):
    return lambda content, **options: [row.values for row in open_file(content, **options).rows()]


@pytest.fixture
def column(read):
    def cells(name, *values, **options):
        return [
            row[name] for row in read(f"player_id;{name}\n" + "".join(f"p;{v}\n" for v in values), **options)
        ]

    return cells


def workbook(*sheets):
    book, saved = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("Zoë", '"Zoë"').replace("player_id,name", '"player_id","name"'),
        CLEAN.replace("\nb", "\n\ufeffplayer_id,name,at,damage,left\nb"),
        f"```csv\n{CLEAN}```\n",
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("1234.5", "1.234,5"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("1234.5", "１２３４．５"),
        CLEAN.replace("true", "１"),
        CLEAN.replace("true", "ＹＥＳ"),
        CLEAN.replace("1234.5", '"1,234.5"').replace("true", "Yes"),
        CLEAN.replace("player_id,name,at,damage,left", "Player ID,NAME,At,Damage ,Left?"),
        "Season one, exported by hand\n\n" + CLEAN.replace("\n", "\n,,,,\n\n"),
        CLEAN.replace("\nb,,,,", "\nplayer_id,name,at,damage,left\nb,,N/A,-"),
        "left,damage,at,name,player_id\nTRUE,1 234.5,1772481600,Zoë,007\n,,,,b\n",
        workbook(
            [["Notes"]],
            [
                ["Title"],
                [],
                CLEAN.split()[0].split(","),
                ["007", "Zoë", MOMENT.replace(tzinfo=None), 1234.5, True],
                ["b"],
            ],
        ),
    ],
    ids=count(),
)
def test_files_as_people_save_them_read_like_the_clean_one(read, content):
    assert read(content) == ROWS


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-02 20:00",
        "2026-03-02T22:00+02:00",
        "2026/3/2 20:00:00",
        "02.03.2026 20:00",
        "2.3.26 20:00",
        "2 Mar 2026 8:00 PM",
        "March 2, 2026 20:00 UTC",
        "2026-03-02 22:00 UTC+2",
        "Mon, 02 Mar 2026 15:00:00 -0500",
        "1772481600000",
        "2.3.2026 20.00.00",
        "2026-03-02 20.00",
        "2026 03 02 20:00",
        "02-Mar-26 20:00",
        "Mon Mar 02 2026 21:00:00 GMT+0100 (Central European Standard Time)",
        "2026-03-02T21:00+01:00[Europe/Berlin]",
        "2026-03-02 20:00:00 +0000 UTC",
        "2026-03-02 3:00 PM-0500",
    ],
)
def test_ordinary_spellings_of_a_time(column, spelling):
    assert column("at", spelling) == [MOMENT]


@pytest.mark.parametrize(
    ("zone", "hour"),
    [
        *[(zone, 15) for zone in ("EST-0500", "EST-05:00", "EST-5", "EST -0500", "est-0500", "UTC−05:00")],
        *[(zone, 21) for zone in ("CET+0100", "CET+1", "UT+1", "Z+01", "GMT+0100", "UTC +0100", "MEZ+01:00")],
        ("WITA+0300", 23),
    ],
)
def test_an_offset_after_a_zones_name_means_what_it_says(column, zone, hour):
    spellings = [
        f"2026-03-02 {hour}:00:00 {zone}",
        f"2026-03-02T{hour}:00:00{zone}",
        f"Mon Mar 2 {hour}:00:00 {zone} 2026",
        f"02-MAR-2026 {hour - 12}:00 PM {zone}",
    ]
    assert column("at", *spellings) == [MOMENT] * 4


@pytest.mark.parametrize(
    ("name", "cell", "cause"),
    [
        ("at", "03/04/2026", "--date-order"),
        ("at", "03 / 04 / 2026", "--date-order"),
        ("at", "03 04 2026 20:00", "--date-order"),
        ("at", "03/04 2026 20:00", "either way round"),
        ("at", "3,4,2026", "either way round"),
        ("at", "260302 20:00", "expected a time"),
        ("at", "2026-03-02 20:00-21:00", "no zone has this offset"),
        ("at", "202603022015", "expected a time"),
        ("at", "2026030220", "expected a time"),
        ("at", "2026-03-02 20:00 CET", "the zone CET is not understood"),
        ("at", "2026-03-02 20:00 Etc/GMT+5", "expected a time"),
        ("at", "2026-03-02 EST-0500", "expected a time"),
        ("at", "2026-13-02", "no month 13"),
        ("at", "31.02.2026", "expected a time"),
        ("at", "March 2026", "whole date"),
        ("at", "20:00", "whole date"),
        ("at", "46083.83", "format the column as a date"),
        ("at", "0001-01-01", "expected a year"),
        ("damage", "1,500", "could be 1500 or 1.5; name the decimal mark with --decimal"),
        ("damage", "1.500", "--decimal"),
        ("damage", "1_000", "expected a number"),
        ("left", "maybe", "expected true or false"),
        ("left", "-1", "expected true or false"),
        ("left", "1+", "expected true or false"),
        ("name", "x" * 201, "at most 200 characters"),
        ("name", "a\x00b", "control characters"),
    ],
)
def test_an_unclear_cell_is_refused_with_its_cause(column, name, cell, cause):
    with pytest.raises(Refusal, match=f"Row 2, column {name}, .*{cause}"):
        column(name, cell)


def test_options_settle_what_is_ambiguous(column, read):
    assert (
        column("at", "02/03/2026 20:00", date_order="dmy")
        == column("at", "03/02/2026 20:00", date_order="mdy")
        == [MOMENT]
    )
    assert column("at", "2026-03-02 21:00", time_zone="Europe/Berlin") == [MOMENT]
    assert column("damage", "1,500", decimal="comma") + column("damage", "1,500", decimal="point") == [
        1.5,
        1500,
    ]
    assert (
        read(CLEAN.encode("cp1252"), encoding="windows-1252")
        == read(CLEAN.encode("utf-16"), encoding="utf-16")
        == ROWS
    )


def test_the_rest_of_a_file_can_settle_it_too(column):
    assert (
        column("at", "02/03/2026 20:00", "25/03/2026")[0]
        == column("at", "03/02/2026 20:00", "03/25/2026")[0]
        == MOMENT
    )
    assert column("damage", "1.500", "2,5") == [1500, 2.5]
    with pytest.raises(Refusal, match="--date-order"):
        column("at", "25/03/2026", "03/25/2026")


def test_a_local_time_that_happened_twice_is_refused(column):
    with pytest.raises(Refusal, match="clocks changed"):
        column("at", "2026-10-25 02:30", time_zone="Europe/Berlin")


@pytest.mark.parametrize(("one", "other"), [("ASH", "ash"), ("007", "7"), ("ash", "ash\u200b")])
def test_ids_that_look_alike_stay_apart_and_are_pointed_out(open_file, one, other):
    file = open_file(f"player_id\n{one}\n{other}\nbirch\n")
    assert len(list(file.rows())) == 3
    assert file.notes() == [f"The ids {one!r} and {other!r} look alike, but count as different players."]


@pytest.mark.parametrize(("other", "notes"), [("76561198012345700", 1), ("76561198012345701", 0)])
def test_long_ids_that_all_end_in_zeros_are_pointed_out(open_file, other, notes):
    file = open_file(f"player_id\n76561198012345600\n{other}\n")
    list(file.rows())
    assert ["rounded" in note for note in file.notes()] == [True] * notes


def test_the_notes_name_what_was_ignored_and_assumed(open_file):
    file = open_file("player_id,at,Shoe size\na,2026-03-02 20:00,9\n")
    list(file.rows())
    assert file.notes() == ["Ignored unknown columns: Shoe size.", "Times with no offset were read as UTC."]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "The file is empty"),
        ('player_id,notes\na,"gg wp\nb,\n', "Row 2 cannot be read"),
        ('player_id,name\na,"Ace" Bob\n', "Row 2 cannot be read"),
        ("player_id,damage,left\na,10,no\nb,1", "Row 3 stops short"),
        ("player_id\ra\rZoë\r".encode("cp1252"), "Row 3 is not utf-8"),
        (
            workbook([["player_id", "at"], ["a"]], [["at", "player_id"], [None, "b"]]),
            "--sheet Sheet --sheet Sheet1",
        ),
        (CLEAN + "Total,,,1234.5,\n", "Row 4 looks like a total"),
        ("a,b\n1,2\n", "No header row"),
        ("playr_id,name\na,b\n", "lacks the required column player_id. Is 'playr_id' meant"),
        ("player_id,name,Name\na,b,c\n", "column name more than once"),
        ("player_id,damage\na,1,5\n", "Row 2 has more cells than the header"),
        ("player_id,damage,name\na,1712,5,\nb,1500,\n", "Row 2 has more cells than the header"),
        ("player_id,name\na;Ash\nb,Birch\n", "Row 2 is all in one cell"),
        ("player_id,name\na,Ash\nname,player_id\nBirch,b\n", "Row 3 names the columns again"),
        (CLEAN + "Exported on Monday,,,,\n", "Row 4 looks like a remark"),
        ("player_id\n#N/A\n", "a spreadsheet has put an error here"),
        ('player_id,name\na,"open\nb,c\n', "Row 2 cannot be read.*quotation mark"),
        ("player_id\n1.23457E+18\n", "a spreadsheet has rounded this id"),
        (workbook([["player_id"], [1234567890123456789]]), "a spreadsheet has rounded this id"),
        (workbook([["player_id"], ["a"]], [["player_id"], ["b"]]), "--sheet Sheet --sheet Sheet1"),
        (CLEAN.encode("cp1252"), "Row 2 is not utf-8 text.*--encoding"),
        (b"PK\x03\x04 broken", "not a readable xlsx"),
        ("player_id,left\n" + "a,?!\n" * 5000, "100 or more errors"),
    ],
    ids=count(),
)
def test_an_unusable_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(Refusal, match=cause):
        read(content)


@given(
    st.sampled_from(["at", "damage", "left", "name"]), st.text('0123456789-/.:,+ TZeUC"\n\x00é', max_size=25)
)
def test_any_cell_is_read_or_refused(read, name, cell):
    try:
        rows = read(f"player_id;{name}\np;{cell}\n")
    except Refusal as refusal:
        rows = [{"player_id": "p"}] if "Row " in str(refusal) else []
    assert rows[0]["player_id"] == "p"


def test_a_dotted_clock_keeps_its_minutes_and_seconds(column):
    assert column("at", "2.3.2026 20.15.30") == [MOMENT.replace(minute=15, second=30)]
    spellings = ["2026-03-02 20.15", "2026-03-02 20,15", "2026-03-02 21.15+01:00"]
    assert column("at", *spellings) == [MOMENT.replace(minute=15)] * 3


def test_a_short_year_falls_within_the_years_allowed(column):
    assert [moment.year for moment in column("at", "2.3.99", "2.3.26")] == [1999, 2026]


def test_names_that_look_the_same_are_the_same(column):
    assert column("name", "Zoe\u0308\u00a0M") == ["Zo\u00eb M"]


def test_a_cell_merged_down_several_rows_counts_in_each(read):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [["Title"], ["player_id", "damage", "name"], ["a", 1, "Duo"], ["b", 2], ["c", 3]]:
        book.active.append(row)
    book.active.merge_cells("A1:C1")
    book.active.merge_cells("C3:C4")
    book.save(saved)
    assert [row.get("name") for row in read(saved.getvalue())] == ["Duo", "Duo", None]


def test_the_notes_name_a_sheet_left_out_and_a_word_read_as_empty(open_file):
    file = open_file(workbook([["player_id", "name"], ["a", "NULL"]], [["player_id"], ["b"]]))
    list(file.rows())
    assert file.notes() == ["'NULL' in the column name was read as empty.", "Only the sheet Sheet was read."]


@pytest.mark.parametrize(
    ("column", "cell", "is_suggested"),
    [
        (PlayerId("captain"), "7.65612E+16", True),
        (PlayerId("captain"), "76561198012345600", True),
        (PlayerId("captain", is_checked_for_slips=False), "7.65612E+16", True),
        (Id("player_id"), "7.65612E+16", False),
    ],
)
def test_the_layout_says_which_columns_name_players(tmp_path, column, cell, is_suggested):
    (path := tmp_path / "file").write_text(f"{column.name}\n{cell}\n")
    layout = Layout("test", (replace(column, required=True),))
    file = TableFile(Source(str(path), "file"), layout, stored_ids=lambda: ["76561198012345678"])
    with pytest.raises(Refusal, match=f"Row 2, column {column.name}") as refusal:
        list(file.rows())
    assert ("probably the player 76561198012345678" in str(refusal.value)) == is_suggested
