"""Workbooks whose XML is written out here, as programs other than openpyxl write it."""

import io
import tracemalloc
from datetime import UTC, datetime
from itertools import count
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import openpyxl
import pytest

from elefrac_admin.errors import Refusal
from elefrac_admin.tablefile.grids import open_grids
from elefrac_admin.tablefile.layout import Layout, PlayerId, Text, Time, YesNo
from elefrac_admin.tablefile.reader import TableFile
from elefrac_admin.tablefile.source import Source

LAYOUT = Layout("test", (PlayerId("player_id", required=True), YesNo("left"), Text("name"), Time("at")))
MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
# Style 1 is a date and time, and style 2 shows 7 as 007.
STYLES = (
    '<numFmts><numFmt numFmtId="164" formatCode="000"/></numFmts>'
    '<cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="164"/></cellXfs>'
)
UNSAVED = "<c><f>1=1</f><v/></c>"
MEGABYTE = 1 << 20


def text(content, address=""):
    return f'<c {address and f"r={address!r}"} t="inlineStr"><is><t>{content}</t></is></c>'


def row(*cells):
    return f"<row>{''.join(cells)}</row>"


HEADER = row(*map(text, ["player_id", "left", "name", "at", "notes"]))


def links(**targets):
    tags = (
        f'<Relationship Id="{kind}" Type="{LINKS}/{kind}" Target="{to}"/>' for kind, to in targets.items()
    )
    return f"<Relationships>{''.join(tags)}</Relationships>"


@pytest.fixture
def saved(tmp_path):
    def save(rows, *, texts="", options="", before="", after="", styles=STYLES, packing=ZIP_STORED):
        sheets = f'<sheets><sheet xmlns:r="{LINKS}" name="Games" r:id="worksheet"/></sheets>'
        parts = {
            "_rels/.rels": links(officeDocument="xl/workbook.xml"),
            "xl/_rels/workbook.xml.rels": links(worksheet="/xl/1.xml", styles="2.xml", sharedStrings="3.xml"),
            "xl/workbook.xml": f"<workbook {MAIN}>{options}{sheets}</workbook>",
            "xl/1.xml": f"{before}<worksheet {MAIN}><sheetData>{rows}</sheetData>{after}</worksheet>",
            "xl/2.xml": f"<styleSheet {MAIN}>{styles}</styleSheet>",
            "xl/3.xml": f"<sst {MAIN}>{texts}</sst>",
        }
        with ZipFile(tmp_path / "book.xlsx", "w", packing) as book:
            for path, content in parts.items():
                book.writestr(path, content)
        return Source(str(tmp_path / "book.xlsx"))

    return save


def read(source):
    return [row.values for row in TableFile(source, LAYOUT).rows()]


@pytest.mark.parametrize(("options", "day"), [("", 46083), ('<workbookPr date1904="1"/>', 44621)])
def test_cells_are_read_as_their_author_sees_them(saved, options, day):
    texts = "<si><t/></si><si><r><t>Zo</t></r> <r><t>ë &amp; co</t></r><rPh><t>zoh-ee</t></rPh></si>"
    cells = f'<c s="2"><v>7</v></c><c t="b"><v>1</v></c><c t="s"><v>1</v></c><c s="1"><v>{day}.75</v></c>'
    assert read(saved(HEADER + row(cells), texts=texts, options=options)) == [
        {"player_id": "007", "left": True, "name": "Zoë & co", "at": datetime(2026, 3, 2, 18, tzinfo=UTC)}
    ]


@pytest.mark.parametrize(
    ("cell", "options"),
    [
        (UNSAVED, ""),
        ("<c><f>1=1</f></c>", ""),
        ('<c t="str"><f>1=1</f></c>', ""),
        ('<c t="b"><f t="shared" si="0"/><v></v></c>', ""),
        ("<c><f>1=1</f><v>0</v></c>", '<calcPr fullCalcOnLoad="1"/>'),
    ],
)
def test_a_formula_with_no_saved_value_is_refused_by_its_address(saved, cell, options):
    with pytest.raises(Refusal, match="Cell B3 of the sheet 'Games' is a formula with no saved value"):
        read(saved(HEADER + row(text("a")) + row(text("b"), cell), options=options))


def test_so_is_one_that_openpyxl_wrote_in_the_header(tmp_path):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["player_id", '="left"'])
    book.active.append(["a", True])
    book.save(content)
    (tmp_path / "file").write_bytes(content.getvalue())
    with pytest.raises(Refusal, match=r"Cell B1 .* no saved value"):
        read(Source(str(tmp_path / "file")))


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ('<c t="b"><f>1=1</f><v>1</v></c>', {"left": True}),
        ("<c><f>1-1</f><v>0</v></c>", {"left": False}),
        ('<c t="str"><f>""</f><v></v></c>', {}),
    ],
)
def test_a_formula_counts_as_its_saved_value(saved, cell, expected):
    assert read(saved(HEADER + row(text("a"), cell))) == [{"player_id": "a", **expected}]


def test_a_formula_that_is_not_read_needs_no_value(saved):
    in_notes = "<c/>" * 3 + UNSAVED
    rows = row(UNSAVED) + HEADER + row(text("a"), in_notes, UNSAVED) + row("<c/>", in_notes)
    assert read(saved(rows)) == [{"player_id": "a"}]


def test_a_cell_in_the_last_column_does_not_widen_its_row(saved):
    rows = row(text("player_id"), text("name", "XFD1"))
    rows += row(text("a"), '<c r="XFD2" s="1"/>') + row(text("b"), text("Birch", "XFD3"))
    (grid,) = open_grids(source := saved(rows))
    assert [len(cells) for _, cells in grid.rows()] == [65, 1, 65]
    assert read(source) == [{"player_id": "a"}, {"player_id": "b", "name": "Birch"}]


def test_merges_are_found_wherever_a_stretch_of_the_file_ends(saved, monkeypatch):
    monkeypatch.setattr("elefrac_admin.tablefile.workbook_parts.BYTES_PER_READ", 7)
    rows = HEADER + row(text("a"), text("Duo", "C2")) + row(text("b")) * 10
    source = saved(rows, after='<mergeCells><mergeCell ref="C2:C11"/></mergeCells>')
    assert [values.get("name") for values in read(source)] == ["Duo"] * 10 + [None]


def test_a_long_sheet_gives_each_row_once_with_its_own_number(saved, monkeypatch):
    monkeypatch.setattr("elefrac_admin.tablefile.sheets.FIRST_ROWS", 3)
    rows = HEADER + row(text("a")) + row() + row(text("b")) + f'<row r="9">{text("c")}</row>'
    found = TableFile(saved(rows), LAYOUT).rows()
    assert [(number, values["player_id"]) for number, values in found] == [(2, "a"), (4, "b"), (9, "c")]


def test_styles_and_settings_that_openpyxl_refuses_do_no_harm(saved):
    styles = f'<fonts><font><family val="34"/></font></fonts><fills><fill/></fills>{STYLES}'
    after = '<dataValidations><dataValidation type="odd"/></dataValidations>'
    rows = HEADER + row('<c s="2"><v>7</v></c>') + row('<c s="9"><v>8</v></c>')
    assert read(saved(rows, styles=styles, after=after)) == [{"player_id": "007"}, {"player_id": "8"}]


@pytest.mark.parametrize("bulk", ["between rows", "in a cell", "in a shared text"])
def test_a_large_part_is_never_in_memory_whole(saved, bulk):
    padding = {bulk: " " * (15 * MEGABYTE)}.get
    rows = HEADER + padding("between rows", "") + row(text("a"), text(padding("in a cell", ""), "E2"))
    source = saved(rows, texts=f"<si><t>{padding('in a shared text', '')}</t></si>", packing=ZIP_DEFLATED)
    read(source)  # so that imports are not counted
    tracemalloc.start()
    try:
        assert read(source) == [{"player_id": "a"}]
        assert tracemalloc.get_traced_memory()[1] < 2 * MEGABYTE
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        (lambda: {"after": " " * (17 * MEGABYTE), "packing": ZIP_DEFLATED}, "100 times its size"),
        (lambda: {"styles": " " * (17 * MEGABYTE)}, "more than 16 MB in its part"),
        (lambda: {"after": f"<!--{' ' * 2 * MEGABYTE}-->"}, "a tag does not end"),
        (lambda: {"after": "<a>" * 50_000}, "a tag does not end"),
        (lambda: {"before": '<!DOCTYPE a [<!ENTITY b "c">]>'}, "declares a document type"),
        (lambda: {"rows": HEADER + row(text("a") * 1001)}, "more than 1,000 columns"),
        (lambda: {"rows": HEADER + row("<c/>" * 16_385)}, "ends at column XFD"),
        (lambda: {"rows": HEADER + '<row r="1048577"/>'}, "ends at row 1,048,576"),
        (lambda: {"rows": HEADER + '<row r="1"/>'}, "rows come in order"),
        (lambda: {"rows": HEADER + row('<c t="s"><v>5</v></c>')}, "'Games' is damaged"),
    ],
    ids=count(),
)
def test_a_workbook_past_a_limit_is_refused_with_its_cause(saved, parts, cause):
    with pytest.raises(Refusal, match=cause):
        read(saved(**{"rows": HEADER} | parts()))


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ("workbook_parts.MAX_UNPACKED_BYTES", "unpacks to more than"),
        ("workbook_parts.MAX_SHARED_TEXT_BYTES", "in its part 'xl/3.xml'"),
        ("sheets.MAX_MERGES", "merged ranges"),
    ],
)
def test_the_limits_that_take_a_huge_file_hold_when_lowered(saved, monkeypatch, limit, cause):
    monkeypatch.setattr(f"elefrac_admin.tablefile.{limit}", 0)
    with pytest.raises(Refusal, match=cause):
        read(saved(HEADER, after='<mergeCell ref="A5:A6"/>'))
