"""Finds a file's header, and reads the rows below it into typed values."""

from collections import Counter
from collections.abc import Iterator
from datetime import tzinfo
from difflib import get_close_matches
from itertools import dropwhile, islice
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from more_itertools import mark_ends

from elefrac_admin.errors import Refusal
from elefrac_admin.tablefile.grids import Grid, NumberedRows, open_grids
from elefrac_admin.tablefile.layout import Column, Layout, Number, Readers, Time
from elefrac_admin.tablefile.numbers import NumberReader
from elefrac_admin.tablefile.problems import Problems
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.times import TimeReader
from elefrac_admin.tablefile.values import Unreadable, folded, lookalikes

HEADER_WITHIN = 50
LOOKALIKES_SHOWN = 5
TOTAL_LABELS = {"total", "totals", "grandtotal", "sum"}


class Row(NamedTuple):
    """Empty cells are left out of `values`."""

    number: int
    values: dict[str, Any]


class _Header(NamedTuple):
    grid: Grid
    number: int
    cells: list[object]
    columns: list[tuple[int, Column]]

    @property
    def names(self) -> set[str]:
        return {column.name for _, column in self.columns}


class TableFile:
    def __init__(self, source: Source, layout: Layout) -> None:
        self._source, self._layout = source, layout
        self._header = _find_header(open_grids(source), layout)
        self._readers = Readers(
            NumberReader(source.decimal, lambda: self._cells_of(Number), self._header.grid.separator == ","),
            TimeReader(_zone(source.time_zone), source.date_order, lambda: self._cells_of(Time)),
        )
        self._player_ids: set[str] = set()
        self.problems = Problems(source.name or source.path)

    def rows(self) -> Iterator[Row]:
        """The good rows. If any row was bad, the end of the file raises a `Refusal` that lists them."""
        for _, is_last, (number, cells) in mark_ends(self._body()):
            if is_last and folded(cells[0]) in TOTAL_LABELS:
                self.problems.add_for_row(
                    number, " looks like a total; delete it or, if it is data, move it up"
                )
            elif self._header.grid.separator and any(cells[len(self._header.cells) :]):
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
        known = dict(self._header.columns)
        unknown = [
            str(cell) for position, cell in enumerate(self._header.cells) if cell and position not in known
        ]
        times = self._readers.times
        notes = []
        if unknown:
            notes.append(f"Ignored unknown columns: {', '.join(unknown)}.")
        notes += [
            f"The ids {' and '.join(map(repr, ids))} look alike, but count as different players."
            for ids in lookalikes(self._player_ids)[:LOOKALIKES_SHOWN]
        ]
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
                if cell is not None and not column.means_unknown(cell):
                    values[column.name] = column.read(cell, self._readers)
                elif column.required:
                    raise Unreadable("a value is required")
            except Unreadable as problem:
                self.problems.add(number, column.name, cell, str(problem))
                readable = False
        return values if readable else None


def _find_header(grids: list[Grid], layout: Layout) -> _Header:
    """The header is the row that names the most columns, which also settles the separator or sheet."""
    candidates = [header for grid in grids if (header := _best_header(grid, layout))]
    if not candidates:
        raise Refusal(
            f"The file is empty. A {layout.name} file has the columns {', '.join(layout.required)}."
        )
    best = max(candidates, key=lambda header: (header.names >= set(layout.required), len(header.columns)))

    if missing := [name for name in layout.required if name not in best.names]:
        raise Refusal(_missing_columns_message(best, missing, layout))
    if repeated := [name for name, count in Counter(c.name for _, c in best.columns).items() if count > 1]:
        raise Refusal(f"Row {best.number}, the header, has the column {repeated[0]} more than once.")
    if len(sheets := [h.grid.sheet for h in candidates if h.grid.sheet and h.names == best.names]) > 1:
        raise Refusal(f"The sheets {', '.join(sheets)} all hold {layout.name}. Save each as its own file.")
    return best


def _best_header(grid: Grid, layout: Layout) -> _Header | None:
    by_name = {folded(column.name): column for column in layout.columns}
    headers = []
    for number, cells in islice(grid.rows(), HEADER_WITHIN):
        if any(cells):
            names = enumerate(folded(cell) for cell in cells)
            headers.append(
                _Header(grid, number, cells, [(p, by_name[name]) for p, name in names if name in by_name])
            )
    return max(headers, key=lambda header: len(header.columns), default=None)


def _missing_columns_message(header: _Header, missing: list[str], layout: Layout) -> str:
    if any("\x00" in str(cell) for cell in header.cells):
        return (
            "This is not UTF-8 text. Save it as CSV UTF-8, or name its encoding, such as --encoding utf-16."
        )
    if not header.columns:
        return f"No header row was found. A {layout.name} file has the columns {', '.join(layout.required)}."
    known = dict(header.columns)
    others = [str(cell) for position, cell in enumerate(header.cells) if cell and position not in known]
    guesses = "".join(
        f" Is {near!r} meant as {name}?" for name in missing for near in get_close_matches(name, others, 1)
    )
    return f"Row {header.number}, the header, lacks the required column {', '.join(missing)}.{guesses}"


def _zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise Refusal(f"There is no time zone called {name!r}. Use a name such as Europe/Berlin.") from None
