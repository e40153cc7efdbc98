"""What a file holds, before anyone has said what its columns mean."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from elefrac_admin.errors import Refusal
from elefrac_admin.tablefile.grids import Grid
from elefrac_admin.tablefile.titles import (
    Texts,
    Title,
    is_lower_row,
    looks_like_data,
    references_to,
    titles_in,
    titles_in_two,
)
from elefrac_admin.tablefile.values import word_of

HEADER_WITHIN, ROWS_LOOKED_AT = 50, 500


class Outline(NamedTuple):
    grid: Grid
    # One row, or two.
    header_rows: list[int]
    title_parts: list[Title]
    first_rows: list[Texts]
    # What an import of this file stores, so that the next with the same titles is known.
    digest: str

    @property
    def header_row(self) -> int:
        return self.header_rows[-1]

    @property
    def references(self) -> Texts:
        """For each column, the text by which `--column` names it alone."""
        return references_to([title.whole for title in self.title_parts])

    @property
    def titles(self) -> Texts:
        """A column that holds data and has no title is called by its position."""
        return [
            title.whole or (reference if any(row[position] for row in self.first_rows) else "")
            for position, (title, reference) in enumerate(zip(self.title_parts, self.references, strict=True))
        ]


def digest_of(titles: Iterable[object]) -> str:
    """Files with the same titles share it, in whatever order their columns are."""
    return hashlib.sha256(repr(sorted(word_of(title) for title in titles if title)).encode()).hexdigest()


def outline_of(grids: list[Grid]) -> Outline | None:
    """The right separator or sheet gives the most regular rows."""
    scored = []
    for grid in grids:
        if rows := _filled_rows(grid, HEADER_WITHIN):
            width = len(rows[_first_full(rows)][1])
            regular = len(rows) if grid.sheet else sum(len(cells) == width for _, cells in rows)
            scored.append(((width > 1, regular, width), grid))
    return outline_under(max(scored, key=lambda pair: pair[0])[1]) if scored else None


def outline_under(grid: Grid, header_row: int | None = None) -> Outline:
    """Outlines a grid that is not empty. Unless it is given, the header is the first full row of titles."""
    rows = _filled_rows(grid, HEADER_WITHIN + ROWS_LOOKED_AT)
    numbers = [number for number, _ in rows]
    at = numbers.index(header_row) if header_row else _first_full(rows[:HEADER_WITHIN])
    # A workbook's row ends at its last value, which may be a title merged over the columns that follow.
    width = max(len(cells) for _, cells in rows[at:]) if grid.sheet else len(rows[at][1])
    texts = [(cells + [""] * width)[:width] for _, cells in rows]

    def is_data(index: int) -> bool:
        return looks_like_data(texts[index], texts[index + 1 : index + HEADER_WITHIN])

    def is_pair(upper: int) -> bool:
        if not 0 <= upper < len(rows) - 1 or numbers[upper] + 1 != numbers[upper + 1]:
            return False
        return is_lower_row(texts[upper], texts[upper + 1], texts[upper + 2 : upper + HEADER_WITHIN])

    # A row of merged titles has so few filled cells that the first full row is already data.
    while not header_row and at and sum(map(bool, texts[at - 1])) > 1 and is_data(at):
        at -= 1
    upper = at - 1 if is_pair(at - 1) else at if is_pair(at) else None
    digest = digest_of(rows[at if upper is None else upper + 1][1])
    if upper is None:
        body = texts[at + 1 :][:ROWS_LOOKED_AT]
        return Outline(
            grid, [numbers[at]], titles_in(texts[at], body, grid.merged(numbers[at])), body, digest
        )
    body = texts[upper + 2 :][:ROWS_LOOKED_AT]
    titles = titles_in_two(texts[upper], texts[upper + 1], body, grid.merged(numbers[upper]))
    return Outline(grid, numbers[upper : upper + 2], titles, body, digest)


def _filled_rows(grid: Grid, within: int) -> list[tuple[int, Texts]]:
    rows = []
    with suppress(Refusal):  # Quotation marks break under the wrong separator.
        for number, cells in islice(grid.rows(), within):
            if any(cell is not None for cell in cells):
                rows.append((number, ["" if cell is None else str(cell) for cell in cells]))
    return rows


def _first_full(rows: list[tuple[int, Texts]]) -> int:
    filled = [sum(map(bool, cells)) for _, cells in rows]
    return next(index for index, count in enumerate(filled) if count > max(filled) / 2)
