"""The rows of a workbook's sheet. The work follows the cells that hold a value, wherever they are."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import time, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from openpyxl.utils import column_index_from_string

from elefrac_admin.errors import Refusal
from elefrac_admin.tablefile.formulas import UnsavedFormula
from elefrac_admin.tablefile.trimming import UNSAVED, SheetTrimmer
from elefrac_admin.tablefile.values import TwoPartSpan, TwoPartTime
from elefrac_admin.tablefile.workbook_parts import Archive, too_large

# Columns further right are closed up, so that a note in column XFD does not make its row 16,384 cells long.
COLUMNS_IN_PLACE = 64
MAX_COLUMNS, MAX_MERGES = 1000, 1_000_000
# These are enough to find a header, so the upload page need not wait for the whole of a long sheet.
FIRST_ROWS = 1000

_ESCAPED = re.compile("_x(00[01][0-9A-Fa-f])_")
_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})["']""")
_LONGEST_MERGE = len('mergeCell ref="XFD1048576:XFD1048576"')


class LoadedSheet(NamedTuple):
    worksheet: Any
    found: SheetTrimmer


class Sheet:
    def __init__(
        self, title: str, archive: Archive, path: str, load: Callable[[int | None], dict[str, LoadedSheet]]
    ) -> None:
        self.title, self.path, self._archive, self._load = title, path, archive, load

    def rows(self) -> Iterator[tuple[int, list[object]]]:
        """A cell that is merged down several rows, such as a party's id, counts in each."""
        carried: dict[int, tuple[int, object]] = {}
        places = {column: column - 1 for column in range(1, COLUMNS_IN_PLACE + 1)}
        try:
            for number, values in self._filled_rows():
                if carried and values:
                    carried = {column: merge for column, merge in carried.items() if merge[0] >= number}
                    values |= {column: value for column, (_, value) in carried.items()}
                for column, _, last_row in self._merges.get(number, ()):
                    if column in values:
                        carried[column] = last_row, values[column]
                yield number, self._in_a_line(values, places)
        except Refusal:
            raise
        except Exception as error:  # the zip and XML parsers raise many kinds
            raise Refusal(f"The sheet {self.title!r} is damaged ({error}).") from None

    def merged_in(self, number: int) -> set[int]:
        ranges = self._merges.get(number, ())
        return {at for first, last, _ in ranges for at in range(first, min(last, COLUMNS_IN_PLACE))}

    def _filled_rows(self) -> Iterator[tuple[int, dict[int, object]]]:
        first = 1
        for most_rows in (FIRST_ROWS, None):
            worksheet, found = self._load(most_rows)[self.path]
            if found.last_row >= first:
                rows = worksheet.iter_rows(first, found.last_row, 1, max(found.columns))
                for number, row in enumerate(rows, first):
                    cells = ((column, row[column - 1]) for column in found.columns)
                    if values := {at: _shown(c, self.title) for at, c in cells if c.value not in (None, "")}:
                        yield number, values
            if found.fault:
                raise ValueError(found.fault)
            if not found.was_cut:
                return
            first = found.last_row + 1

    def _in_a_line(self, values: dict[int, object], known: dict[int, int]) -> list[object]:
        places = [known.setdefault(column, len(known)) for column in values]
        if len(known) > MAX_COLUMNS:
            raise too_large(f"uses more than {MAX_COLUMNS:,} columns of the sheet {self.title!r}")
        cells: list[object] = [None] * (max(places, default=-1) + 1)
        for place, value in zip(places, values.values(), strict=True):
            cells[place] = value
        return cells

    @cached_property
    def _merges(self) -> dict[int, list[tuple[int, int, int]]]:
        """The first column, last column and last row of each merged range, by its first row.

        They come after the rows. Searching for them is many times quicker than parsing the sheet twice.
        """
        merges, count, rest = defaultdict(list), 0, b""
        for stretch in self._archive.stretches(self.path):
            text, end = rest + stretch, 0
            for found in _MERGED.finditer(text):
                first, last = (column_index_from_string(found[n].decode()) for n in (1, 3))
                merges[int(found[2])].append((first, last, int(found[4])))
                count, end = count + 1, found.end()
            if count > MAX_MERGES:
                raise too_large(f"has more than {MAX_MERGES:,} merged ranges in the sheet {self.title!r}")
            rest = text[end:][-_LONGEST_MERGE:]
        return merges


def _shown(cell: Any, sheet: str) -> object:
    """Returns a cell's value as its author sees it."""
    value = cell.value
    if isinstance(value, str):
        is_unsaved = (cell.data_type, value) == ("e", UNSAVED)
        return UnsavedFormula(cell.coordinate, sheet) if is_unsaved else _unescaped(value)
    if isinstance(value, time | timedelta):
        return _as_typed(value, cell.number_format)
    if isinstance(value, bool) or not isinstance(value, int | float) or value % 1:
        return value
    with suppress(IndexError):  # The cell names a style that the workbook lacks.
        if re.fullmatch("00+", cell.number_format) and len(str(int(value))) < len(cell.number_format):
            return str(int(value)).zfill(len(cell.number_format))  # 7 shown as 007
    return int(value)


def _unescaped(text: str) -> str:
    """A workbook writes a control character, such as the first half of a line break, as `_x000D_`."""
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text).replace("\r\n", "\n")


def _as_typed(value: object, number_format: str) -> object:
    """A spreadsheet takes `12:34` for hours and minutes, and then shows no seconds."""
    if "s" in number_format.lower().replace("[$-x-systime]", ""):
        return value
    if isinstance(value, time) and not (value.second or value.microsecond):
        return TwoPartTime(value.hour, value.minute)
    if isinstance(value, timedelta) and value >= timedelta() and not value % timedelta(minutes=1):
        return TwoPartSpan(value.days, value.seconds)
    return value
