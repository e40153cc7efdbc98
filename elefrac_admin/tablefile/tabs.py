"""Several sheets of a workbook, such as one for each season, read as one table."""

from collections import Counter
from collections.abc import Sequence
from typing import Self

from more_itertools import mark_ends

from elefrac_admin.errors import Refusal
from elefrac_admin.logs import printable
from elefrac_admin.tablefile.grids import Grid, NumberedRows, tidied
from elefrac_admin.tablefile.outline import Outline, outline_of
from elefrac_admin.tablefile.titles import Title, title_key
from elefrac_admin.tablefile.values import word_of

# More than a sheet can hold, so that each sheet's rows come after those of the one before.
ROWS_PER_SHEET = 10_000_000

# A title, and how many columns before this one have it too.
ColumnKey = tuple[str, int]


class SheetRowNumber(int):
    """Sorts as a row of the joined table, and is written in any message with its sheet's name."""

    sheet = ""
    ends_sheet = False

    @classmethod
    def of(cls, number: int, sheet: str, *, ends_sheet: bool) -> Self:
        row = cls(number)
        row.sheet, row.ends_sheet = sheet, ends_sheet
        return row

    def __str__(self) -> str:
        return f"{self % ROWS_PER_SHEET} of the sheet {self.sheet!r}"


def chosen_sheets(grids: list[Grid], names: Sequence[str]) -> Grid:
    if not (grids and grids[0].sheet):
        raise Refusal("Only a workbook has sheets. Leave out --sheet.")
    chosen = list({grid.sheet: grid for grid in (_sheet_called(name, grids) for name in names)}.values())
    if len(chosen) == 1:
        return chosen[0]
    outlines = []
    for grid in chosen:
        if not (outline := outline_of([grid])):
            list(grid.raw_rows())  # A damaged sheet gives its own cause.
            raise Refusal(f"The sheet {grid.sheet!r} is empty.")
        outlines.append(outline)
    return _joined(outlines)


def _sheet_called(name: str, grids: list[Grid]) -> Grid:
    found = [grid for grid in grids if grid.sheet == name]
    found = found or [grid for grid in grids if word_of(grid.sheet) == word_of(name)]
    if len(found) != 1:
        sheets = printable(", ".join(grid.sheet for grid in grids))
        raise Refusal(f"The workbook has no sheet called {printable(name)!r}. Its sheets are {sheets}.")
    return found[0]


def _joined(outlines: list[Outline]) -> Grid:
    """The table has the first sheet's header, and after it the columns that only later sheets have."""
    first, columns = outlines[0], dict[ColumnKey, Title]()
    for outline in outlines:
        _refuse_renamed_columns(first, outline)
        columns |= {key: title for key, title in _columns_of(outline).items() if key not in columns}
    places = {key: place for place, key in enumerate(columns)}
    added = list(columns.values())[len(first.title_parts) :]
    header_ends = {first.header_rows[0]: [title.group for title in added]}
    header_ends[first.header_row] = [
        title.text if len(first.header_rows) > 1 else title.whole for title in added
    ]

    def rows() -> NumberedRows:
        for index, outline in enumerate(outlines):
            own_places = [places[key] for key in _columns_of(outline)]
            filled = (row for row in outline.grid.raw_rows() if any(c is not None for c in tidied(row[1])))
            for _, is_last, (number, cells) in mark_ends(filled):
                if index and number <= outline.header_row:
                    continue
                arranged: list[object] = [None] * len(places)
                for place, cell in zip(own_places, cells, strict=False):
                    arranged[place] = cell
                if number in header_ends and not index:
                    arranged[len(own_places) :] = header_ends[number]
                in_table = index * ROWS_PER_SHEET + number
                row = SheetRowNumber.of(in_table, outline.grid.sheet, ends_sheet=is_last)
                yield row, arranged + cells[len(own_places) :]

    return first.grid._replace(raw_rows=rows)


def _columns_of(outline: Outline) -> dict[ColumnKey, Title]:
    columns, seen = {}, Counter[str]()
    for title in outline.title_parts:
        key = title_key(title.whole)
        columns[key, seen[key]] = title
        seen[key] += 1
    return columns


def _refuse_renamed_columns(first: Outline, other: Outline) -> None:
    """If each sheet has a title that the other lacks, they may be one column, which would be half read."""
    ours, theirs = (
        {title_key(title.whole): title.whole for title in outline.title_parts if title.whole}
        for outline in (first, other)
    )
    lost, new = [ours[key] for key in ours if key not in theirs], [theirs[k] for k in theirs if k not in ours]
    if lost and new:
        raise Refusal(
            f"The sheet {first.grid.sheet!r} has the column {printable(', '.join(lost))}, and "
            f"{other.grid.sheet!r} has {printable(', '.join(new))} instead. "
            "Give them the same titles, or import each sheet by itself."
        )
