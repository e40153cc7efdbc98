"""A file as rows of cells, before anything is known about its columns."""

import csv
import io
from collections.abc import Callable, Collection, Iterator
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TextIO

from more_itertools import last

from elefrac_admin.errors import Refusal
from elefrac_admin.tablefile.encodings import foreign_part
from elefrac_admin.tablefile.other_formats import BYTES_LOOKED_AT, refuse_other_format, refuse_other_zip
from elefrac_admin.tablefile.source import Source

SEPARATORS = ",;\t|"
_ZIP = b"PK\x03\x04"

NumberedRows = Iterator[tuple[int, list[object]]]


class Grid(NamedTuple):
    """A sheet of a workbook, or text cut at one separator."""

    raw_rows: Callable[[], NumberedRows]
    sheet: str = ""
    separator: str = ""
    ends_mid_line: bool = False
    # Given a row's number, it returns the positions over which a cell on their left is merged.
    merged: Callable[[int], Collection[int]] = lambda number: ()

    def rows(self) -> NumberedRows:
        return ((number, tidied(cells)) for number, cells in self.raw_rows())


def tidied(cells: list[object]) -> list[object]:
    """Text is stripped, and an empty cell is `None`."""
    return [cell.strip() or None if isinstance(cell, str) else cell for cell in cells]


def open_grids(source: Source) -> list[Grid]:
    # Imported here, because joining sheets takes their outlines, which are made from grids.
    from elefrac_admin.tablefile.tabs import chosen_sheets

    grids = _all_grids(source)
    return [chosen_sheets(grids, source.sheets)] if source.sheets else grids


def _all_grids(source: Source) -> list[Grid]:
    path = Path(source.path)
    try:
        # A file is read more than once, which a pipe cannot be.
        opener: Any = partial(path.open, "rb") if path.is_file() else partial(io.BytesIO, path.read_bytes())
        with opener() as file:
            start = file.read(BYTES_LOOKED_AT)
            if start.startswith(_ZIP):
                file.seek(0)
                return _sheet_grids(file.read())
    except OSError as error:
        raise Refusal(f"Cannot read {source.name or source.path}: {error.strerror}.") from None
    refuse_other_format(start)
    return grids_of_bytes(opener, source)


def grids_of_bytes(opener: Callable[[], BinaryIO], source: Source) -> list[Grid]:
    encoding = source.encoding
    if source.fallback_encoding and foreign_part(opener):
        encoding = source.fallback_encoding
    try:
        return _text_grids(lambda: io.TextIOWrapper(opener(), encoding, newline=""))
    except LookupError:
        raise Refusal(f"There is no text encoding called {encoding!r}.") from None
    except UnicodeError:
        raise Refusal(
            f"Row {_first_undecodable_row(opener, encoding)} is not {encoding} text. "
            "Save the file as CSV UTF-8, or name its encoding, "
            "such as --encoding windows-1252 or --encoding utf-16."
        ) from None


def text_grids(text: str) -> list[Grid]:
    return _text_grids(partial(io.StringIO, text, newline=""))


def _sheet_grids(content: bytes) -> list[Grid]:
    # Imported here, because openpyxl would add a third of a second to every command.
    from elefrac_admin.tablefile.workbooks import sheets_of

    refuse_other_zip(content)
    return [Grid(sheet.rows, sheet.title, merged=sheet.merged_in) for sheet in sheets_of(io.BytesIO(content))]


def _text_grids(opener: Callable[[], TextIO]) -> list[Grid]:
    with opener() as file:
        ending = last(iter(partial(file.read, 1 << 20), ""), "")
    return [
        Grid(partial(_text_rows, opener, separator), "", separator, not ending.endswith(("\n", "\r")))
        for separator in SEPARATORS
    ]


def _first_undecodable_row(opener: Callable[[], BinaryIO], encoding: str) -> int:
    with opener() as file:
        try:
            (content := file.read()).decode(encoding)
        except UnicodeDecodeError as error:
            return len((content[: error.start] + b".").splitlines())
    return 1


def _text_rows(opener: Callable[[], TextIO], separator: str) -> NumberedRows:
    with opener() as file:
        lines = map(methodcaller("replace", "\ufeff", ""), file)  # joined files have a byte-order mark each
        reader: Any = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        number = 1
        try:
            for cells in reader:
                yield number, cells
                number = reader.line_num + 1
        except csv.Error as error:
            raise Refusal(
                f"Row {number} cannot be read ({error}). Look for a stray or open quotation mark."
            ) from None
