"""What a file holds, before anyone has said what its columns mean."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from elefrac_admin.errors import Refusal
from elefrac_admin.tablefile.grids import Grid
from elefrac_admin.tablefile.values import word_of

ROWS_LOOKED_AT = 50


class Outline(NamedTuple):
    grid: Grid
    header_row: int
    titles: list[str]
    first_rows: list[list[str]]


def digest_of(titles: Iterable[object]) -> str:
    """Files with the same titles share it, in whatever order their columns are."""
    return hashlib.sha256(repr(sorted(word_of(title) for title in titles if title)).encode()).hexdigest()


def outline_of(grids: list[Grid]) -> Outline | None:
    """The right separator or sheet gives the most regular rows, and the header is the first full one."""
    outlines = []
    for grid in grids:
        rows = []
        with suppress(Refusal):  # Quotation marks break under the wrong separator.
            for number, cells in islice(grid.rows(), ROWS_LOOKED_AT):
                if any(cell is not None for cell in cells):
                    rows.append((number, ["" if cell is None else str(cell) for cell in cells]))
        if not rows:
            continue
        filled = [sum(map(bool, cells)) for _, cells in rows]
        first = next(n for n, count in enumerate(filled) if count > max(filled) / 2)
        header_row, titles = rows[first]
        regular = len(rows) if grid.sheet else sum(len(cells) == len(titles) for _, cells in rows)
        body = [(cells + [""] * len(titles))[: len(titles)] for _, cells in rows[first + 1 :]]
        score = (len(titles) > 1, regular, len(titles))
        outlines.append((score, Outline(grid, header_row, titles, body)))
    return max(outlines, key=lambda scored: scored[0])[1] if outlines else None
