"""Finds the row that names the columns, under any title and on any sheet."""

import shlex
from collections import Counter
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from elefrac_admin.errors import Refusal
from elefrac_admin.logs import printable
from elefrac_admin.tablefile.formulas import without_unsaved
from elefrac_admin.tablefile.grids import Grid, NumberedRows
from elefrac_admin.tablefile.layout import Column, Layout
from elefrac_admin.tablefile.meanings import (
    Mapped,
    absent_titles,
    check_mapping,
    columns_in,
    without_doubtful,
)
from elefrac_admin.tablefile.outline import HEADER_WITHIN, Outline, digest_of, outline_of, outline_under
from elefrac_admin.tablefile.titles import Title, looks_like_data, position_in
from elefrac_admin.tablefile.values import folded

TITLES_LISTED = 40


class Header(NamedTuple):
    grid: Grid
    number: int
    cells: list[object]
    columns: list[tuple[int, Column]]
    titles: list[Title]
    digest: str
    # The number of the upper row, in a header of two.
    upper: int | None = None

    @property
    def names(self) -> set[str]:
        return {column.name for _, column in self.columns}


def find_header(grids: list[Grid], layout: Layout, mapped: Mapped = ()) -> Header:
    """The header is the row that names the most columns, which also settles the separator or sheet."""
    check_mapping(layout, mapped)
    faults: list[Refusal] = []
    if grids and not grids[0].sheet and _by_position(mapped, []) and (outline := outline_of(grids)):
        grids = [outline.grid]  # A position fits under any separator.
    headers = [_best_header(grid, layout, mapped, faults) for grid in grids]
    candidates = [header for header in headers if header]
    if faults and not any(header.names >= set(layout.required) for header in candidates):
        raise faults[0]
    if not candidates:
        raise Refusal(f"The file is empty or unreadable. It needs the columns {', '.join(layout.required)}.")
    best = max(candidates, key=lambda header: (header.names >= set(layout.required), len(header.columns)))

    without_unsaved(best.cells, range(len(best.cells)))  # any of them could name a column
    best = _with_whole_titles(best, layout, mapped)
    absent = absent_titles(best.titles, mapped)
    missing = [name for name in layout.required if name not in best.names]
    if missing or absent:
        raise Refusal(_missing_columns_message(best, missing, absent, layout, grids, mapped))
    for name, count in Counter(column.name for _, column in best.columns).items():
        if count > 1:
            ways = [f"--column {name}=#{at + 1}" for at, column in best.columns if column.name == name]
            raise Refusal(
                f"Row {best.number}, the header, has the column {name} more than once. "
                f"Choose one by its position: {' or '.join(ways)}."
            )
    # One required column is too little to tell: a sheet of matches has player ids too.
    alike = set(layout.required) if len(layout.required) > 1 else best.names
    sheets = [h.grid.sheet for h in candidates if h.grid.sheet and h.names >= alike]
    if len(sheets) > 1:
        options = " ".join(f"--sheet {shlex.quote(sheet)}" for sheet in sheets)
        raise Refusal(
            f"The sheets {printable(', '.join(sheets))} all hold {layout.name}. Choose one or more, under "
            f"More options on the upload page, or with {printable(options)}."
        )
    return _with_formulas_checked(best) if best.grid.sheet else best


def _with_formulas_checked(header: Header) -> Header:
    """Only now is it known which cells will be read."""
    needed = dict(header.columns)

    def rows() -> NumberedRows:
        for number, cells in header.grid.raw_rows():
            yield number, without_unsaved(cells, needed if number > header.number else ())

    return header._replace(grid=header.grid._replace(raw_rows=rows))


def names_any_of(grids: list[Grid], layout: Layout, names: set[str], mapped: Mapped = ()) -> bool:
    headers = (_best_header(grid, layout, mapped, []) for grid in grids)
    return any(header and header.names & names for header in headers)


def _by_position(mapped: Mapped, titles: list[Title]) -> bool:
    wholes = [title.whole for title in titles]
    return any(position_in(theirs, wholes) is not None for _, theirs in mapped)


def _with_whole_titles(header: Header, layout: Layout, mapped: Mapped) -> Header:
    """Adds what a row alone does not show: the columns under a merged title, and a second row of titles."""
    outline = outline_under(header.grid, header.number)
    whole = _header_of(outline, layout, mapped)
    if _by_position(mapped, whole.titles) and looks_like_data(
        [title.text for title in whole.titles], outline.first_rows
    ):
        raise Refusal(f"Row {header.number} looks like data. Put a row of titles above it.")
    if whole.upper and whole.number == header.number and not header.upper:
        return header  # The lower row says it all.
    columns = without_doubtful(whole.columns, whole.titles, mapped, header.number)
    return whole._replace(columns=columns)


def _header_of(outline: Outline, layout: Layout, mapped: Mapped) -> Header:
    grid, titles = outline.grid, outline.title_parts
    number, cells = next(row for row in grid.rows() if row[0] == outline.header_row)
    upper = outline.header_rows[0] if len(outline.header_rows) > 1 else None
    return Header(grid, number, cells, columns_in(titles, layout, mapped), titles, outline.digest, upper)


def _best_header(grid: Grid, layout: Layout, mapped: Mapped, faults: list[Refusal]) -> Header | None:
    """Adds to `faults` what stops a sheet from being read."""
    headers = []
    try:
        for number, cells in islice(grid.rows(), HEADER_WITHIN):
            if any(cells):
                titles = [Title("" if cell is None else str(cell)) for cell in cells]
                columns = columns_in(titles, layout, mapped)
                headers.append(Header(grid, number, cells, columns, titles, digest_of(cells)))
    except Refusal as fault:
        # Quotes break under the wrong separator. Under the right one, reading the rows reports the fault.
        if grid.sheet:
            faults.append(fault)
    best = max(headers, key=lambda header: len(header.columns), default=None)
    if best is None:
        return None
    # Any row fits a position, and no single row fits titles that stand in two. Then its looks decide.
    by_looks = _header_of(outline_under(grid), layout, mapped)
    if _by_position(mapped, best.titles):
        return by_looks if len(by_looks.columns) >= len(best.columns) else best
    return by_looks if by_looks.upper and _named(by_looks) > _named(best) else best


def _named(header: Header) -> int:
    return len({column.name.partition(" ")[0] for _, column in header.columns})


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
    given = {folded(ours) for ours, theirs in mapped if theirs in outline.titles + outline.references}
    options = " ".join(
        f"--column {shlex.quote(f'{ours}={theirs}')}"
        for ours, theirs in guessed
        if folded(ours) not in {folded(theirs), *given}
    )
    advice = (
        f"These options would fit: {printable(options)}" if options else "Name one with --column OURS=THEIRS."
    )
    if "played_at" in missing and "played_at" not in dict(guessed) and layout.can_skip_bad:
        advice += "\nIf it has no dates, take its rows in the order in which they stand with --in-order."
    if "mode" in missing and "mode" not in dict(guessed):
        advice += "\nGive its matches a mode with --mode NAME."
    return f"{problem}\nIts columns are {titles}. {advice}"
