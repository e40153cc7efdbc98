"""Finds the row that names the columns, under any title and on any sheet."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from more_itertools import map_reduce

from elefrac_admin.errors import Refusal
from elefrac_admin.logs import printable
from elefrac_admin.tablefile.formulas import without_unsaved
from elefrac_admin.tablefile.grids import Grid, NumberedRows
from elefrac_admin.tablefile.layout import Column, Layout
from elefrac_admin.tablefile.outline import outline_of
from elefrac_admin.tablefile.values import folded, word_of

HEADER_WITHIN = 50
TITLES_LISTED = 40

# Each is one of our columns, and the title that a file has for it.
Mapped = Sequence[Sequence[str]]


class Header(NamedTuple):
    grid: Grid
    number: int
    cells: list[object]
    columns: list[tuple[int, Column]]

    @property
    def names(self) -> set[str]:
        return {column.name for _, column in self.columns}


def find_header(grids: list[Grid], layout: Layout, mapped: Mapped = ()) -> Header:
    """The header is the row that names the most columns, which also settles the separator or sheet."""
    _check_mapping(layout, mapped)
    faults: list[Refusal] = []
    headers = [_best_header(grid, layout, mapped, faults) for grid in grids]
    candidates = [header for header in headers if header]
    if faults and not any(header.names >= set(layout.required) for header in candidates):
        raise faults[0]
    if not candidates:
        raise Refusal(f"The file is empty or unreadable. It needs the columns {', '.join(layout.required)}.")
    best = max(candidates, key=lambda header: (header.names >= set(layout.required), len(header.columns)))

    without_unsaved(best.cells, range(len(best.cells)), best.grid.sheet)  # any of them could name a column
    titles = {_title_key(cell) for cell in best.cells}
    absent = [theirs for _, theirs in mapped if theirs and _title_key(theirs) not in titles]
    missing = [name for name in layout.required if name not in best.names]
    if missing or absent:
        raise Refusal(_missing_columns_message(best, missing, absent, layout, grids, mapped))
    for name, count in Counter(column.name for _, column in best.columns).items():
        if count > 1:
            raise Refusal(f"Row {best.number}, the header, has the column {name} more than once.")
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


def names_any_of(grids: list[Grid], layout: Layout, names: set[str], mapped: Mapped = ()) -> bool:
    headers = (_best_header(grid, layout, mapped, []) for grid in grids)
    return any(header and header.names & names for header in headers)


def _title_key(title: object) -> str:
    return folded(title) or word_of(title)


def _check_mapping(layout: Layout, mapped: Mapped) -> None:
    known = {folded(column.name): column for column in layout.columns}
    for ours, count in Counter(folded(ours) for ours, _ in {tuple(pair) for pair in mapped}).items():
        if ours not in known:
            written = next(name for name, _ in mapped if folded(name) == ours)
            names = ", ".join(column.name for column in layout.columns)
            raise Refusal(f"In --column OURS=THEIRS, {written!r} is none of our columns, which are {names}.")
        if count > 1 and not known[ours].may_repeat:
            raise Refusal(f"Only one of the file's columns can be {known[ours].name}.")


def _columns_in(cells: list[object], layout: Layout, mapped: Mapped) -> list[tuple[int, Column]]:
    """A title that is mapped has that meaning alone, and a column that is mapped has no other title."""
    by_name = {folded(column.name): column for column in layout.columns}
    remapped = {folded(ours) for ours, _ in mapped}
    meanings = {name: [column] for name, column in by_name.items() if name not in remapped}
    titles = [_title_key(cell) if cell is not None else "" for cell in cells]
    for name, column in by_name.items():
        stand_ins = [title for title in map(folded, column.stand_ins) if title in titles]
        if stand_ins and name not in remapped and name not in titles:
            is_lenient = column.is_lenient or not column.required
            meanings.setdefault(stand_ins[0], [replace(column, is_lenient=is_lenient)])
    pairs = dict.fromkeys((folded(ours), _title_key(theirs)) for ours, theirs in mapped if theirs)
    meanings |= map_reduce(pairs, lambda pair: pair[1], lambda pair: by_name[pair[0]])
    columns, seen = [], Counter[str]()
    for position, title in enumerate(titles):
        for column in meanings.get(title, ()):
            seen[column.name] += 1
            if column.may_repeat and seen[column.name] > 1:
                column = replace(column, name=f"{column.name} ({seen[column.name]})")
            columns.append((position, column))
    return columns


def _best_header(grid: Grid, layout: Layout, mapped: Mapped, faults: list[Refusal]) -> Header | None:
    """Adds to `faults` what stops a sheet from being read."""
    headers = []
    try:
        for number, cells in islice(grid.rows(), HEADER_WITHIN):
            if any(cells):
                headers.append(Header(grid, number, cells, _columns_in(cells, layout, mapped)))
    except Refusal as fault:
        # Quotes break under the wrong separator. Under the right one, reading the rows reports the fault.
        if grid.sheet:
            faults.append(fault)
    return max(headers, key=lambda header: len(header.columns), default=None)


def _missing_columns_message(
    header: Header, missing: list[str], absent: list[str], layout: Layout, grids: list[Grid], mapped: Mapped
) -> str:
    if any("\x00" in str(cell) for cell in header.cells):
        return (
            "This is not UTF-8 text. Save it as CSV UTF-8, or name its encoding, such as --encoding utf-16."
        )
    if absent:
        problem = f"The file has no column called {printable(absent[0])!r}."
    elif not header.columns:
        problem = (
            f"No header row was found. A {layout.name} file has the columns {', '.join(layout.required)}."
        )
    else:
        known = dict(header.columns)
        others = [str(cell) for position, cell in enumerate(header.cells) if cell and position not in known]
        problem = f"Row {header.number}, the header, lacks the required column {', '.join(missing)}."
        for name in missing:
            for near in get_close_matches(name, others, 1):
                problem += f" Is {near!r} meant as {name}?"

    outline = outline_of([header.grid] if len(header.columns) > 1 else grids)
    if not outline:
        return problem
    titles = printable(", ".join(title[:60] for title in outline.titles[:TITLES_LISTED] if title))
    guessed = layout.guess(outline) if layout.guess else layout.guess_by_title(outline.titles)
    given = {folded(ours) for ours, theirs in mapped if theirs in outline.titles}
    options = " ".join(
        f"--column {shlex.quote(f'{ours}={theirs}')}"
        for ours, theirs in guessed
        if folded(ours) not in {folded(theirs), *given}
    )
    advice = (
        f"These options would fit: {printable(options)}" if options else "Name one with --column OURS=THEIRS."
    )
    if "mode" in missing and "mode" not in dict(guessed):
        advice += "\nGive its matches a mode with --mode NAME."
    return f"{problem}\nIts columns are {titles}. {advice}"
