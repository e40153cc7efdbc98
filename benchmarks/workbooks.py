"""Reads simulated workbooks of matches, beside openpyxl's read-only mode. Each reading has a process."""

import argparse
import csv
import io
import os
import resource
import time
from collections.abc import Callable, Iterable, Iterator
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import django
import openpyxl
from openpyxl.utils import get_column_letter

from elefrac_admin.errors import Refusal
from elefrac_admin.tablefile.reader import TableFile
from elefrac_admin.tablefile.source import Source

HEADER = (
    "match_id played_at mode player_id player_name team result party_id exiles assists times_exiled damage "
    "left joined_late is_bot pvp_stats placement class"
)
MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
PLAYERS, MEGABYTE = 100_000, 1 << 20


def table(rows: int) -> Iterator[list[object]]:
    yield list(HEADER.split())
    for row in range(rows):
        match, player, side = row // 10, row * 7919 % PLAYERS, row % 2
        game = [f"match-{match}", 1_700_000_000 + 600 * match, "dominion"]
        seat = [f"7656119{player:010}", f"Player {player}", side + 1, ("win", "loss")[side], row % 10]
        stats = [player % 17, player % 13, player % 11, player % 9973 + 0.5]
        yield [*game, *seat, *stats, 0, 0, 0, 1, side + 1, "Fire"]


def sheet_xml(rows: int, row_end: str, padding: int, texts: dict[str, int]) -> Iterator[str]:
    """As Excel writes it, with every text in the shared part."""
    yield f'<worksheet {MAIN}><dimension ref="A1:R{rows + 1}"/><sheetData>'
    for number, values in enumerate(table(rows), 1):
        cells = "".join(
            f'<c r="{get_column_letter(at)}{number}" t="s"><v>{texts.setdefault(value, len(texts))}</v></c>'
            if isinstance(value, str)
            else f'<c r="{get_column_letter(at)}{number}"><v>{value}</v></c>'
            for at, value in enumerate(values, 1)
        )
        yield f'<row r="{number}" ht="15" customHeight="1">{cells}{row_end.format(number)}</row>'
    yield from [" " * MEGABYTE] * padding
    yield "</sheetData></worksheet>"


def write_workbook(path: Path, rows: int, row_end: str = "", padding: int = 0) -> None:
    def write(name: str, pieces: Iterable[str]) -> None:
        with book.open(name, "w") as part:
            part.writelines(piece.encode() for piece in pieces)

    openpyxl.Workbook().save(empty := io.BytesIO())
    texts: dict[str, int] = {}
    additions = {
        "</Types>": '<Override PartName="/xl/texts.xml" ContentType="application/vnd.openxmlformats-'
        'officedocument.spreadsheetml.sharedStrings+xml"/>',
        "</Relationships>": '<Relationship Id="texts" Target="/xl/texts.xml" Type="http://schemas.'
        'openxmlformats.org/officeDocument/2006/relationships/sharedStrings"/>',
    }
    with ZipFile(empty) as model, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=3) as book:
        for name in set(model.namelist()) - {"xl/worksheets/sheet1.xml"}:
            content = model.read(name).decode()
            for end, addition in additions.items():
                content = content.replace(end, addition + end)
            write(name, [content])
        write("xl/worksheets/sheet1.xml", sheet_xml(rows, row_end, padding, texts))
        write("xl/texts.xml", [f"<sst {MAIN}>", *(f"<si><t>{text}</t></si>" for text in texts), "</sst>"])
        if padding:  # or the file would be refused at once, for how far it unpacks
            book.writestr("picture", os.urandom(padding * MEGABYTE // 100))


def read_ours(path: Path) -> int:
    from matchmaking.imports.layouts import MATCHES_FILE

    return sum(len(block.numbers) for block in TableFile(Source(str(path)), MATCHES_FILE).blocks())


def read_with_openpyxl(path: Path) -> int:
    sheet = openpyxl.load_workbook(path, read_only=True, data_only=True).worksheets[0]
    return sum(1 for _ in sheet.iter_rows(min_row=2, values_only=True))


def measured(read: Callable[[Path], int], path: Path) -> str:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "elefrac_admin.settings")
    django.setup()
    start = time.process_time()
    try:
        outcome = f"{read(path):,} rows"
    except Refusal as refusal:
        outcome = str(refusal)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    return f"{time.process_time() - start:.1f} s, {megabytes:,} MB, {outcome}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=(1 << 20) - 1, help="of the largest sheet")
    rows = parser.parse_args().rows
    cases = {
        "A styled cell in XFD in each row": (5000, '<c r="XFD{}" s="0"/>', 0),
        "Padded to the unpacked limit": (5000, "", 1005),
        "A long sheet": (rows, "", 0),
    }
    with TemporaryDirectory() as folder, get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        path = Path(folder) / "matches.xlsx"
        for name, shape in cases.items():
            pool.apply(write_workbook, (path, *shape))
            for read in (read_ours, read_with_openpyxl):
                print(f"{name}, {read.__name__}: {pool.apply(measured, (read, path))}", flush=True)
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(table(rows))
        print(f"The long sheet as CSV: {pool.apply(measured, (read_ours, path))}")


if __name__ == "__main__":
    main()
