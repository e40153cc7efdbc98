"""Tells a table's rows from what surrounds them, and from rows whose cells may have slipped."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from elefrac_admin.tablefile.grids import SEPARATORS
from elefrac_admin.tablefile.header import Header
from elefrac_admin.tablefile.values import folded

TOTAL_LABELS = {"total", "totals", "grandtotal", "sum"}
WORDS_IN_A_REMARK = 3


class RowShapes:
    def __init__(self, header: Header) -> None:
        self._header, self._grid, self._width = header, header.grid, len(header.cells)
        upper = (cells for number, cells in header.grid.rows() if number == header.upper)
        self._not_data = [header.cells, ["```"], *([next(upper)] if header.upper else [])]

    def is_data(self, cells: list[object]) -> bool:
        # Joined files repeat their header, and a table pasted from a chat ends in a fence.
        return cells not in self._not_data and any(cell is not None for cell in cells)

    def data_rows(self) -> Iterator[list[object]]:
        """Another pass over the file, so it is only for what a row cannot settle alone."""
        body = (cells for number, cells in self._grid.rows() if number > self._header.number)
        return filter(self.is_data, body)

    def flaw(self, cells: list[object], *, is_last: bool) -> str:
        """Says what is wrong with a row of data as a whole, if anything."""
        first = str(cells[0])
        if is_last and folded(first) in TOTAL_LABELS:
            return "looks like a total; delete it or, if it is data, move it up"
        if is_last and self._is_remark(cells):
            return "looks like a remark; delete it or, if it is data, move it up"
        if is_last and self._is_cut_off(cells):
            return "stops short, unlike the rest; the file may be cut off"
        if self._is_too_wide(cells):
            mark = repr(self._grid.separator)
            return (
                f"has more cells than the header; quote any value that holds a {mark}, or delete a spare one"
            )
        if len(cells) == 1 < self._width and any(separator in first for separator in SEPARATORS):
            return "is all in one cell; separate its values as the header does"
        if cells[0] in self._header.cells and set(cells) == set(self._header.cells):
            return "names the columns again, in another order; import each part as its own file"
        return ""

    def _is_remark(self, cells: list[object]) -> bool:
        is_alone = self._width > 1 and all(cell is None for cell in cells[1:])
        return is_alone and len(str(cells[0]).split()) >= WORDS_IN_A_REMARK

    def _is_cut_off(self, cells: list[object]) -> bool:
        if not self._grid.ends_mid_line or len(cells) >= self._width:
            return False
        return self._widths.total() > 1 and sum(n for w, n in self._widths.items() if w < self._width) == 1

    def _is_too_wide(self, cells: list[object]) -> bool:
        if not self._grid.separator or len(cells) <= self._width:
            return False
        # In `ash,1712,5,` a decimal comma has pushed an empty cell out, unless every row ends that way.
        return any(cells[self._width :]) or (self._grid.separator == "," and len(self._widths) > 1)

    @cached_property
    def _widths(self) -> Counter[int]:
        return Counter(map(len, self.data_rows()))
