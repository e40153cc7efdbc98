"""The rows of a workbook's sheet. The work follows the cells that hold a value, wherever they are."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from string import digits
from typing import NamedTuple

from openpyxl.utils import column_index_from_string, get_column_letter

from elefrac_admin.errors import Refusal
from elefrac_admin.tablefile.formulas import UnsavedFormula
from elefrac_admin.tablefile.workbook_parts import MAIN, Archive, PartParser, too_large

LAST_ROW, LAST_COLUMN = 1 << 20, 1 << 14
# Columns further right are closed up, so that a note in column XFD does not make its row 16,384 cells long.
COLUMNS_IN_PLACE = 64
MAX_COLUMNS, MAX_MERGES = 1000, 1_000_000

_ROW, _CELL, _FORMULA = (f"{MAIN} {tag}" for tag in ("row", "c", "f"))
_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})["']""")
_LONGEST_MERGE = len('mergeCell ref="XFD1048576:XFD1048576"')

# From a cell's type, style and stored text to its value.
Shown = Callable[[str, str, str], object]


class FilledRow(NamedTuple):
    number: int
    by_column: dict[int, object]


class Sheet:
    def __init__(self, title: str, archive: Archive, path: str, shown: Shown, is_uncalculated: bool) -> None:
        self.title, self._archive, self._path = title, archive, path
        self._shown, self._is_uncalculated = shown, is_uncalculated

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

    def _filled_rows(self) -> Iterator[FilledRow]:
        parser = _RowParser(self.title, self._shown, self._is_uncalculated)
        for _ in parser.parse(self._archive.stretches(self._path)):
            yield from parser.rows
            parser.rows.clear()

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
        for stretch in self._archive.stretches(self._path):
            text, end = rest + stretch, 0
            for found in _MERGED.finditer(text):
                first, last = (column_index_from_string(found[n].decode()) for n in (1, 3))
                merges[int(found[2])].append((first, last, int(found[4])))
                count, end = count + 1, found.end()
            if count > MAX_MERGES:
                raise too_large(f"has more than {MAX_MERGES:,} merged ranges in the sheet {self.title!r}")
            rest = text[end:][-_LONGEST_MERGE:]
        return merges


class _RowParser(PartParser):
    def __init__(self, sheet: str, shown: Shown, is_uncalculated: bool) -> None:
        super().__init__()
        self._sheet = sheet
        self.rows: list[FilledRow] = []
        self._shown, self._is_uncalculated = shown, is_uncalculated
        self._row = FilledRow(0, {})
        self._cell: dict[str, str] = {}
        self._column, self._has_formula = 0, False

    def opened(self, tag: str, attributes: dict[str, str]) -> None:
        """A row or a cell that does not say where it is follows the one before."""
        if tag == _CELL:
            self._cell, self.text, self._has_formula = attributes, None, False
            name = attributes.get("r")
            self._column = column_index_from_string(name.rstrip(digits)) if name else self._column + 1
            if self._column > LAST_COLUMN:
                raise ValueError("a sheet ends at column XFD")
        elif tag == _FORMULA:
            self._has_formula = True
        elif tag == _ROW:
            number = int(float(attributes.get("r", self._row.number + 1)))
            if not self._row.number < number <= LAST_ROW:
                raise ValueError(f"rows come in order, and a sheet ends at row {LAST_ROW:,}")
            self._row, self._column = FilledRow(number, {}), 0

    def closed(self, tag: str) -> None:
        if tag == _CELL:
            kind = self._cell.get("t", "n")
            if self._has_formula and not self._has_saved_value(kind):
                name = f"{get_column_letter(self._column)}{self._row.number}"
                self._row.by_column[self._column] = UnsavedFormula(name, self._sheet)
            elif self.text:
                self._row.by_column[self._column] = self._shown(kind, self._cell.get("s", "0"), self.text)
        elif tag == _ROW:
            self.rows.append(self._row)

    def _has_saved_value(self, kind: str) -> bool:
        if kind in ("str", "inlineStr"):  # only text can be empty
            return self.text is not None
        # XlsxWriter, which pandas uses, saves 0 for every formula, and marks the workbook as uncalculated.
        return bool(self.text) and not (self._is_uncalculated and (kind, self.text) == ("n", "0"))
