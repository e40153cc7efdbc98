"""Reads a file's rows into typed values."""

from collections.abc import Iterator
from datetime import tzinfo
from functools import lru_cache
from itertools import dropwhile
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from more_itertools import mark_ends

from elefrac_admin.errors import Refusal
from elefrac_admin.logs import printable
from elefrac_admin.tablefile.grids import Grid, NumberedRows, open_grids, text_grids
from elefrac_admin.tablefile.header import find_header
from elefrac_admin.tablefile.layout import Column, Layout, Number, Readers, Time
from elefrac_admin.tablefile.numbers import NumberReader
from elefrac_admin.tablefile.problems import Problems
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.times import TimeReader
from elefrac_admin.tablefile.values import Unreadable, folded, lookalikes

LOOKALIKES_SHOWN = 5
CELLS_REMEMBERED = 50_000
TOTAL_LABELS = {"total", "totals", "grandtotal", "sum"}


class Row(NamedTuple):
    """Empty cells are left out of `values`."""

    number: int
    values: dict[str, Any]


class TableFile:
    def __init__(self, source: Source, layout: Layout, grids: list[Grid] | None = None) -> None:
        self._source, self._layout = source, layout
        self._grids = grids or open_grids(source)
        self._header = find_header(self._grids, layout)
        self._readers = Readers(
            NumberReader(source.decimal, lambda: self._cells_of(Number), self._header.grid.separator == ","),
            TimeReader(_zone(source.time_zone), source.date_order, lambda: self._cells_of(Time)),
        )
        self._read_as_empty: set[tuple[str, object]] = set()
        self._player_ids: set[str] = set()
        # Most cells repeat one above them. Typed, so that a workbook's 1 and TRUE stay apart.
        self._meaning = lru_cache(maxsize=CELLS_REMEMBERED, typed=True)(self._read_cell)
        self._columns = dict(self._header.columns)
        self.problems = Problems(source.name or source.path)

    @classmethod
    def pasted(cls, text: str, name: str, layout: Layout) -> "TableFile":
        """A table that was typed into a form, or copied there from a spreadsheet."""
        return cls(Source("", name), layout, text_grids(f"{text}\n"))

    def rows(self) -> Iterator[Row]:
        """The good rows. If any row was bad, the end of the file raises a `Refusal` that lists them."""
        width, all_full = len(self._header.cells), True
        for is_first, is_last, (number, cells) in mark_ends(self._body()):
            was_full, all_full = all_full and not is_first, all_full and len(cells) >= width
            if is_last and folded(cells[0]) in TOTAL_LABELS:
                self.problems.add_for_row(
                    number, " looks like a total; delete it or, if it is data, move it up"
                )
            elif is_last and was_full and not all_full and self._header.grid.ends_mid_line:
                self.problems.add_for_row(number, " stops short, unlike the rest; the file may be cut off")
            elif self._header.grid.separator and any(cells[width:]):
                remark = f"quote any value that holds a {self._header.grid.separator!r}"
                self.problems.add_for_row(number, f" has more cells than the header; {remark}")
            elif (values := self._read(number, cells)) is not None:
                self._player_ids.add(values.get("player_id", ""))
                yield Row(number, values)
        self.problems.refuse_if_any()

    def has_column(self, name: str) -> bool:
        return name in self._header.names

    def notes(self) -> list[str]:
        """What was assumed or ignored, once the rows are read."""
        unknown = [
            str(cell)
            for position, cell in enumerate(self._header.cells)
            if cell and position not in self._columns
        ]
        times = self._readers.times
        notes = []
        if unknown:
            notes.append(f"Ignored unknown columns: {printable(', '.join(unknown))}.")
        notes += [
            f"The ids {' and '.join(map(repr, ids))} look alike, but count as different players."
            for ids in lookalikes(self._player_ids)[:LOOKALIKES_SHOWN]
        ]
        notes += sorted(
            f"{cell!r} in the column {name} was read as empty." for name, cell in self._read_as_empty
        )
        if self._header.grid.sheet and len(self._grids) > 1:
            notes.append(f"Only the sheet {self._header.grid.sheet} was read.")
        if times.assumed_zone:
            notes.append(f"Times with no offset were read as {self._source.time_zone}.")
        if times.inferred_order:
            first = "day" if times.inferred_order == "dmy" else "month"
            notes.append(f"Dates were read {first} first, the only order that fits them all.")
        return notes

    def _body(self) -> NumberedRows:
        header = self._header
        for number, cells in dropwhile(lambda row: row[0] <= header.number, header.grid.rows()):
            # Joined files repeat their header, and a table pasted from a chat ends in a fence.
            if cells not in (header.cells, ["```"]) and any(cell is not None for cell in cells):
                yield number, cells

    def _cells_of(self, kind: type[Column]) -> Iterator[object]:
        positions = [position for position, column in self._header.columns if isinstance(column, kind)]
        return (
            cells[position] for _, cells in self._body() for position in positions if position < len(cells)
        )

    def _read(self, number: int, cells: list[object]) -> dict[str, Any] | None:
        values, readable = {}, True
        for position, column in self._header.columns:
            cell = cells[position] if position < len(cells) else None
            try:
                if (value := self._meaning(position, cell)) is not None:
                    values[column.name] = value
            except Unreadable as problem:
                self.problems.add(number, column.name, cell, str(problem))
                readable = False
        return values if readable else None

    def _read_cell(self, position: int, cell: Any) -> Any:
        column = self._columns[position]
        if cell is None:
            if column.required:
                raise Unreadable("a value is required")
            return None
        if column.means_unknown(cell):
            self._read_as_empty.add((column.name, cell))
            return None
        return column.read(cell, self._readers)


def _zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise Refusal(f"There is no time zone called {name!r}. Use a name such as Europe/Berlin.") from None
