"""Finds the row that names the columns, under any title and on any sheet."""

from collections import Counter
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from elefrac_admin.errors import Refusal
from elefrac_admin.tablefile.formulas import without_unsaved
from elefrac_admin.tablefile.grids import Grid, NumberedRows
from elefrac_admin.tablefile.layout import Column, Layout
from elefrac_admin.tablefile.values import folded

HEADER_WITHIN = 50


class Header(NamedTuple):
    grid: Grid
    number: int
    cells: list[object]
    columns: list[tuple[int, Column]]

    @property
    def names(self) -> set[str]:
        return {column.name for _, column in self.columns}


def find_header(grids: list[Grid], layout: Layout) -> Header:
    """The header is the row that names the most columns, which also settles the separator or sheet."""
    faults: list[Refusal] = []
    candidates = [header for grid in grids if (header := _best_header(grid, layout, faults))]
    if faults and not any(header.names >= set(layout.required) for header in candidates):
        raise faults[0]
    if not candidates:
        raise Refusal(f"The file is empty or unreadable. It needs the columns {', '.join(layout.required)}.")
    best = max(candidates, key=lambda header: (header.names >= set(layout.required), len(header.columns)))

    without_unsaved(best.cells, range(len(best.cells)), best.grid.sheet)  # any of them could name a column
    if missing := [name for name in layout.required if name not in best.names]:
        raise Refusal(_missing_columns_message(best, missing, layout))
    if repeated := [name for name, count in Counter(c.name for _, c in best.columns).items() if count > 1]:
        raise Refusal(f"Row {best.number}, the header, has the column {repeated[0]} more than once.")
    # One required column is too little to tell: a sheet of matches has player ids too.
    alike = set(layout.required) if len(layout.required) > 1 else best.names
    sheets = [h.grid.sheet for h in candidates if h.grid.sheet and h.names >= alike]
    if len(sheets) > 1:
        raise Refusal(f"The sheets {', '.join(sheets)} all hold {layout.name}. Save each as its own file.")
    return _with_formulas_checked(best) if best.grid.sheet else best


def _with_formulas_checked(header: Header) -> Header:
    """Only now is it known which cells will be read."""
    needed = dict(header.columns)

    def rows() -> NumberedRows:
        for number, cells in header.grid.raw_rows():
            yield number, without_unsaved(cells, needed if number > header.number else (), header.grid.sheet)

    return header._replace(grid=header.grid._replace(raw_rows=rows))


def _best_header(grid: Grid, layout: Layout, faults: list[Refusal]) -> Header | None:
    """Adds to `faults` what stops a sheet from being read."""
    by_name = {folded(column.name): column for column in layout.columns}
    headers = []
    try:
        for number, cells in islice(grid.rows(), HEADER_WITHIN):
            if any(cells):
                names = enumerate(folded(cell) for cell in cells)
                columns = [(position, by_name[name]) for position, name in names if name in by_name]
                headers.append(Header(grid, number, cells, columns))
    except Refusal as fault:
        # Quotes break under the wrong separator. Under the right one, reading the rows reports the fault.
        if grid.sheet:
            faults.append(fault)
    return max(headers, key=lambda header: len(header.columns), default=None)


def _missing_columns_message(header: Header, missing: list[str], layout: Layout) -> str:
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
