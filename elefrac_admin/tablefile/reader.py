"""Reads a file's rows into typed values."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, time, tzinfo
from functools import lru_cache, partial
from itertools import dropwhile
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from more_itertools import chunked, map_reduce, rlocate, take

from elefrac_admin.errors import Refusal
from elefrac_admin.logs import printable
from elefrac_admin.tablefile.grids import Grid, open_grids, text_grids, tidied
from elefrac_admin.tablefile.header import find_header
from elefrac_admin.tablefile.layout import Choice, Column, Layout, Number, PlayerId, Readers, Time
from elefrac_admin.tablefile.numbers import NumberReader
from elefrac_admin.tablefile.player_ids import PlayerIds
from elefrac_admin.tablefile.problems import Problems
from elefrac_admin.tablefile.shapes import RowShapes
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.tabs import SheetRowNumber
from elefrac_admin.tablefile.times import TimeReader, whole_day
from elefrac_admin.tablefile.values import Rounded, Unreadable, word_of

ROWS_PER_BLOCK, CELLS_REMEMBERED = 2000, 150_000


class Row(NamedTuple):
    """Empty cells are left out of `values`."""

    number: int
    values: dict[str, Any]


class Block(NamedTuple):
    """Some rows, by the columns that the file has. An empty cell is `None`."""

    numbers: Sequence[int]
    columns: dict[str, list[Any]]


class _Meanings(dict[str, Any]):
    """A cache that `map` can read without calling Python."""

    def __init__(self, read: Callable[[str], Any]) -> None:
        self._read = read

    def __missing__(self, cell: str) -> Any:
        if len(self) >= CELLS_REMEMBERED:
            self.clear()
        self[cell] = meaning = self._read(cell)
        return meaning


class TableFile:
    def __init__(
        self,
        source: Source,
        layout: Layout,
        grids: list[Grid] | None = None,
        *,
        stored_ids: Callable[[], Iterable[str]] = tuple,
    ) -> None:
        self._source, self._layout = source, layout
        self._grids = grids or open_grids(source)
        self._header = find_header(self._grids, layout, source.columns)
        self._shapes = RowShapes(self._header)
        self._readers = Readers(
            NumberReader(source.decimal, lambda: self._cells_of(Number), self._header.grid.separator == ","),
            TimeReader(_zone(source.time_zone), source.date_order, lambda: self._cells_of(Time)),
            set(),
        )
        self._read_as_empty: set[tuple[str, object]] = set()
        self._player_ids = PlayerIds(stored_ids)
        # Most cells repeat one above them. Typed, so that a workbook's 1 and TRUE stay apart.
        self._meaning = lru_cache(maxsize=CELLS_REMEMBERED, typed=True)(self._read_cell)
        # A file's column may be read as more than one of ours, so these go by place in this list.
        self._columns = [column for _, column in self._header.columns]
        self._positions = [position for position, _ in self._header.columns]
        self._titles = {cell for at, cell in enumerate(self._header.cells) if cell and at in self._positions}
        # The positions that are read or have a title, and the first value found in each of the others.
        self._accounted_for = {*self._positions, *(at for at, cell in enumerate(self._header.cells) if cell)}
        self._untitled: dict[int, object] = {}
        self._meanings = [_Meanings(partial(self._read_regular_cell, n)) for n in range(len(self._columns))]
        self._words = map_reduce(source.values, lambda pair: word_of(pair[0]), lambda pair: pair[1])
        self._dropped: dict[str, str] = {}
        # For each bad row's number, it holds the values that could be read.
        self.bad_rows: dict[int, dict[str, Any]] = {}
        advice = "To leave out each bad match and import the rest, use --skip-bad." * layout.can_skip_bad
        skip_bad = source.skip_bad and layout.can_skip_bad
        self.problems = Problems(source.name or source.path, skip_bad=skip_bad, advice=advice)

    @classmethod
    def pasted(cls, text: str, name: str, layout: Layout) -> "TableFile":
        """A table that was typed into a form, or copied there from a spreadsheet."""
        return cls(Source("", name), layout, text_grids(f"{text}\n"))

    def rows(self, *, may_refuse: bool = True) -> Iterator[Row]:
        """Gives the good rows. If any was bad, the end of the file raises a `Refusal` that lists them.

        A caller that has checks of its own to add to that list turns this off, and refuses afterwards.
        """
        for numbers, columns in self.blocks(may_refuse=may_refuse):
            for number, *values in zip(numbers, *columns.values(), strict=True):
                yield Row(
                    number, {n: value for n, value in zip(columns, values, strict=True) if value is not None}
                )

    def blocks(self, *, may_refuse: bool = True) -> Iterator[Block]:
        """The same as `rows`, many at a time and by column, which is several times quicker."""
        body = dropwhile(lambda row: row[0] <= self._header.number, self._header.grid.raw_rows())
        held_back: list[Any] = []
        for chunk in chunked(body, ROWS_PER_BLOCK):
            rows = held_back + chunk
            # The last row that holds anything is checked apart, so it waits until another comes.
            end = next(rlocate(rows, lambda row: self._shapes.is_data(tidied(row[1]))), None)
            rows, held_back = ([], []) if end is None else (rows[:end], [rows[end]])
            yield self._noted(self._read_regular(rows) or self._read_each(rows))
        yield self._noted(self._read_each(held_back, is_last=True))
        if not self._layout.introduces_players:
            self._player_ids.refuse_rounded(self.problems)
        if may_refuse:
            self.problems.refuse_if_any()

    def as_local(self, moment: datetime) -> datetime:
        return moment.astimezone(_zone(self._source.time_zone))

    def is_midnight(self, moment: datetime) -> bool:
        """A date without a time is read as midnight, unless the clocks skipped that."""
        return whole_day(moment) is not None or self.as_local(moment).time() == time.min

    @property
    def source(self) -> Source:
        return self._source

    @property
    def rounded_ids(self) -> set[str]:
        return self._player_ids.rounded

    @property
    def header_digest(self) -> str:
        return self._header.digest

    def titles_of(self, name: str) -> list[str]:
        """Returns what the file calls the columns that are read as this one."""
        return [
            self._header.titles[at].whole
            for at, c in self._header.columns
            if c.name.partition(" ")[0] == name
        ]

    def as_written(self, numbers: Container[int]) -> Iterator[tuple[int, list[str]]]:
        """Reads the header and these rows again, as text."""
        for number, cells in self._header.grid.rows():
            if number == self._header.number and self._header.upper:
                yield number, [title.whole for title in self._header.titles]
            elif number == self._header.number or number in numbers:
                yield number, ["" if cell is None else str(cell) for cell in cells]

    def as_typed(self, names: Container[str]) -> Iterator[tuple[int, list[object]]]:
        """Reads every row again, and gives the cells that are read as these columns, in the file's order."""
        positions = sorted({at for at, c in self._header.columns if c.name.partition(" ")[0] in names})
        for number, cells in self._header.grid.rows():
            yield number, [cells[at] if at < len(cells) else None for at in positions]

    def has_column(self, name: str) -> bool:
        return name in self._header.names

    def notes(self) -> list[str]:
        """Says what was assumed or ignored, once the rows are read."""
        unknown = [
            self._header.titles[position].whole
            for position, cell in enumerate(self._header.cells)
            if cell and position not in self._positions
        ]
        times = self._readers.times
        notes = []
        if unknown:
            notes.append(f"Ignored unknown columns: {printable(', '.join(unknown))}.")
        notes += self._notes_on_titles()
        notes += self._player_ids.notes()
        notes += [
            f"Cleaned the column {name} of codes, or of text that was invisible or too long."
            for name in sorted(self._readers.cleaned)
        ]
        notes += sorted(
            f"{cell!r} in the column {name} was read as empty." for name, cell in self._read_as_empty
        )
        notes += [
            f"Left out what could not be read in the column {name}, such as {why}."
            for name, why in self._dropped.items()
        ]
        if self._header.grid.sheet and len(self._grids) > 1:
            notes.append(f"Only the sheet {self._header.grid.sheet} was read.")
        if times.assumed_zone:
            notes.append(f"Times with no offset were read as {self._source.time_zone}.")
        if times.inferred_order:
            first = "day" if times.inferred_order == "dmy" else "month"
            notes.append(f"Dates were read {first} first, the only order that fits them all.")
        return notes

    def _notes_on_titles(self) -> list[str]:
        header, notes = self._header, []
        if header.upper:
            notes.append(f"Row {header.upper} and the next were read as one header.")
        borrowed = [at for at in self._positions if header.titles[at].is_borrowed and not header.upper]
        for title, positions in map_reduce(borrowed, lambda at: header.titles[at].whole).items():
            listed = ", ".join(f"#{at + 1}" for at in positions)
            notes.append(f"The title {printable(title)} was taken to stand over the columns {listed} too.")
        notes += [
            f"Ignored the column #{at + 1}, which has no title and holds {printable(str(cell)[:60])!r}. "
            f"To read it, use --column OURS=#{at + 1}."
            for at, cell in sorted(self._untitled.items())
        ]
        return notes

    def _look_for_untitled(self, columns: Iterable[Iterable[object]]) -> None:
        for at, cells in enumerate(columns):
            if at not in self._accounted_for:
                for cell in take(1, (cell for cell in tidied(list(cells)) if cell is not None)):
                    self._untitled[at] = cell
                    self._accounted_for.add(at)

    def _noted(self, block: Block) -> Block:
        for column in self._columns:
            if isinstance(column, PlayerId) and column.is_checked_for_slips:
                self._player_ids.add(column.name, block.numbers, block.columns[column.name])
        return block

    def _cells_of(self, kind: type[Column]) -> Iterator[object]:
        positions = [position for position, column in self._header.columns if isinstance(column, kind)]
        return (cells[at] for cells in self._shapes.data_rows() for at in positions if at < len(cells))

    def _read_regular(self, rows: list[Any]) -> Block | None:
        """`None` unless these are rows of text, all as wide as the header and all good."""
        if not (rows and self._header.grid.separator):
            return None
        numbers, lines = zip(*rows, strict=True)
        if set(map(len, lines)) != {len(self._header.cells)}:
            return None
        cells = list(zip(*lines, strict=True))
        try:
            columns = {
                column.name: list(map(meanings.__getitem__, cells[at]))
                for (at, column), meanings in zip(self._header.columns, self._meanings, strict=True)
            }
        except Unreadable:
            return None
        self._look_for_untitled(cells)
        return Block(numbers, columns)

    def _read_each(self, rows: list[Any], *, is_last: bool = False) -> Block:
        good = {}
        for number, raw in rows:
            if not self._shapes.is_data(cells := tidied(raw)):
                continue
            ends_sheet = isinstance(number, SheetRowNumber) and number.ends_sheet
            if flaw := self._shapes.flaw(cells, is_last=is_last or ends_sheet):
                self.problems.add_for_row(number, f" {flaw}")
            elif (values := self._read(number, cells)) is not None:
                good[number] = values
                self._look_for_untitled(zip(cells))
            if number not in good:
                self.bad_rows[number] = self._readable(cells)
        columns = {
            c.name: [values[n] for values in good.values()] for n, (_, c) in enumerate(self._header.columns)
        }
        return Block(list(good), columns)

    def _read(self, number: int, cells: list[object]) -> list[Any] | None:
        values = []
        for n, (position, column) in enumerate(self._header.columns):
            cell = cells[position] if position < len(cells) else None
            try:
                values.append(self._meaning(n, cell))
            except Unreadable as problem:
                hint = self._hint(column, cell) if isinstance(problem, Rounded) else ""
                self.problems.add(number, column.name, cell, f"{problem}{hint}")
        return values if len(values) == len(self._header.columns) else None

    def _readable(self, cells: list[object]) -> dict[str, Any]:
        values = {}
        for n, (position, column) in enumerate(self._header.columns):
            with suppress(Unreadable, IndexError):
                values[column.name] = self._meaning(n, cells[position])
        return {name: value for name, value in values.items() if value is not None}

    def _hint(self, column: Column, rounded: object) -> str:
        return self._player_ids.hint_for(str(rounded)) if isinstance(column, PlayerId) else ""

    def _read_regular_cell(self, n: int, raw: str) -> Any:
        cell = raw.strip() or None
        if cell in self._titles:
            raise Unreadable("the header may be repeated")
        return self._read_cell(n, cell)

    def _read_cell(self, n: int, cell: Any) -> Any:
        column = self._columns[n]
        if isinstance(column, Choice) and cell is not None:
            # One word may mean a side in one column and a result in another.
            fitting = (ours for ours in self._words.get(word_of(cell), ()) if not ours or column.knows(ours))
            cell = next(fitting, cell)
        if cell is None or cell == "":
            if column.needs_value:
                raise Unreadable("a value is required")
            return None
        if column.means_unknown(cell):
            self._read_as_empty.add((column.name, cell))
            return None
        try:
            return column.read(cell, self._readers)
        except Unreadable as problem:
            if not column.is_lenient:
                raise
            self._dropped.setdefault(column.name, f"{printable(str(cell)[:60])!r}: {problem}")
            return None


def _zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise Refusal(f"There is no time zone called {name!r}. Use a name such as Europe/Berlin.") from None
