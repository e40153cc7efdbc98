"""Numbers with a decimal point or comma, and with or without thousands separators."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

from elefrac_admin.tablefile.values import Unreadable

_SPACING = str.maketrans("−", "-", " \u00a0\u202f'’")
# As East Asian keyboards type them.
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，＋－", "0123456789.,+-")


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{thousands}]\d{{3}})+)"
    return re.compile(rf"[+-]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?", re.ASCII)


_STYLES = {"point": (_pattern(".", ","), ".", ","), "comma": (_pattern(",", "."), ",", ".")}
# With three decimals, the point could be a thousands separator.
_PLAIN = re.compile(r"\d+\.(\d\d?|\d{4,})", re.ASCII)
_SPACED = re.compile(r"[+−-]?\d{1,3}([ \u00a0\u202f'’]\d{3})*([.,]\d+)?")


def _readings(text: str) -> dict[str, float]:
    """The number that the text is under each decimal mark that fits it."""
    text = text.translate(_FULL_WIDTH)
    if _SPACED.fullmatch(text):
        text = text.translate(_SPACING)
    return {
        mark: float(text.replace(thousands, "").replace(decimal, "."))
        for mark, (pattern, decimal, thousands) in _STYLES.items()
        if pattern.fullmatch(text)
    }


class NumberReader:
    """`1,500` is settled by the option, or by the file's other numbers, or not at all."""

    def __init__(
        self, decimal: str, all_numbers: Callable[[], Iterable[object]], comma_separated: bool
    ) -> None:
        self._decimal, self._all_numbers, self._comma_separated = decimal, all_numbers, comma_separated

    def read(self, cell: object, low: float, high: float, *, whole: bool) -> float:
        value = self._value(cell, whole)
        if value is None or not low <= value <= high or (whole and value != int(value)):
            raise Unreadable(f"expected a {'whole ' if whole else ''}number from {low:,.0f} to {high:,.0f}")
        return int(value) if whole else float(value)

    def _value(self, cell: object, whole: bool) -> float | None:
        if not isinstance(cell, str):
            return cell if isinstance(cell, int | float) and not isinstance(cell, bool) else None
        if (cell.isascii() and cell.isdigit()) or (self._decimal != "comma" and _PLAIN.fullmatch(cell)):
            return float(cell)
        readings = _readings(cell)
        if self._decimal:
            return readings.get(self._decimal)
        possible = {value for value in readings.values() if value.is_integer() or not whole}
        if len(possible) < 2:
            return next(iter(possible), None)
        if self._mark_in_file:
            return readings[self._mark_in_file]
        if self._comma_separated and "." in cell:  # plain CSV, as programs write it
            return readings["point"]
        raise Unreadable(
            f"it could be {readings['point']:g} or {readings['comma']:g}; "
            "name the decimal mark with --decimal point or --decimal comma"
        )

    @cached_property
    def _mark_in_file(self) -> str:
        fits = (_readings(cell) for cell in self._all_numbers() if isinstance(cell, str))
        marks = {mark for readings in fits if len(readings) == 1 for mark in readings}
        return marks.pop() if len(marks) == 1 else ""
