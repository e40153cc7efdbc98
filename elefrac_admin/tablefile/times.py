"""Times in their ordinary spellings. What is ambiguous is refused, never guessed."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cached_property

from dateutil import parser

from elefrac_admin.tablefile.values import Unreadable

FIRST_YEAR, LAST_YEAR = 1971, 2199
EXPECTED = "expected a time such as 2026-03-02T20:00:00Z, or Unix seconds"
EXPECTED_DAY = "expected a date such as 2026-03-02"
ORDER_HINT = "settle it with --date-order dmy or --date-order mdy"

_UNIX_SECONDS = re.compile(r"(?!20\d\d[01]\d[0-3]\d[0-2]\d$)\d{9,10}([.,]\d+)?")  # but not 2026030220
_UNIX_MILLISECONDS = re.compile(r"1\d{12}")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})([./-])(\d\d?)\2(\d\d?)(?!\d)\.?")
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?) ?([./ -]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?![\d:])")
_DOTTED_CLOCK = re.compile(r"(?<=\d[ T])\d\d?(\.\d\d){1,2}(?![\d.])")
# dateutil reads "UTC+2" the POSIX way, as two hours behind.
_NAME_BEFORE_OFFSET = re.compile(r"\b(UTC|GMT) ?(?=[+-]\d)", re.IGNORECASE)
_TWO_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001 - they must not lend a zone


class TimeReader:
    def __init__(
        self,
        zone: tzinfo = UTC,
        date_order: str = "",
        all_times: Callable[[], Iterable[object]] = tuple,
        order_hint: str = ORDER_HINT,
    ) -> None:
        self._zone, self._date_order, self._all_times, self._order_hint = (
            zone,
            date_order,
            all_times,
            order_hint,
        )
        self.assumed_zone = False
        self.inferred_order = ""

    def read(self, cell: object) -> datetime:
        moment = self._as_written(cell, EXPECTED)
        if moment.tzinfo is None:
            self.assumed_zone = True
            moment = moment.replace(tzinfo=self._zone)
            if moment.utcoffset() != moment.replace(fold=1).utcoffset():
                raise Unreadable(
                    f"the clocks changed at this time in {self._zone}; add its offset, such as +01:00"
                )
        return moment.astimezone(UTC)

    def read_day(self, cell: object) -> date:
        """The day as written, whatever time or offset follows it. Only Unix time needs the zone."""
        return self._as_written(cell, EXPECTED_DAY).date()

    def _as_written(self, cell: object, expected: str) -> datetime:
        moment = cell if isinstance(cell, datetime) else self._parse(str(cell), expected)
        if not FIRST_YEAR <= moment.year <= LAST_YEAR:
            raise Unreadable(f"expected a year from {FIRST_YEAR} to {LAST_YEAR}")
        return moment

    def _parse(self, text: str, expected: str) -> datetime:
        if _UNIX_SECONDS.fullmatch(text):
            return datetime.fromtimestamp(float(text.replace(",", ".")), self._zone)
        if _UNIX_MILLISECONDS.fullmatch(text):
            return datetime.fromtimestamp(int(text) / 1000, self._zone)
        if ":" not in text:
            text = _DOTTED_CLOCK.sub(lambda clock: clock[0].replace(".", ":"), text)
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        if len(text) > 100 or (re.fullmatch(r"[\d+-]*[.,]?\d*", text) and not re.search(r"\d-\d", text)):
            raise Unreadable(expected)

        text = _NAME_BEFORE_OFFSET.sub("", text)
        if not re.match(r"\d{4}", text):
            text = _YEAR_LAST.sub(self._as_iso_date, text, count=1)
        if (found := _YEAR_FIRST.search(text)) and int(found[3]) > 12:  # dateutil would swap day and month
            raise Unreadable(f"there is no month {found[3]}")
        try:
            readings = {parser.parse(text, default=default, tzinfos=_zone_of) for default in _TWO_DEFAULTS}
        except (parser.ParserError, ArithmeticError):
            raise Unreadable(expected) from None
        if len(readings) > 1:
            raise Unreadable("expected a whole date, with day, month and year")
        return readings.pop()

    def _as_iso_date(self, found: re.Match[str]) -> str:
        first, separator, second, year = int(found[1]), found[2], int(found[3]), found[4]
        order = self._date_order or ("dmy" if separator == "." or first == second else self._order_in_file)
        if not order:
            raise Unreadable(f"the day and the month could be either way round; {self._order_hint}")
        day, month = (first, second) if order == "dmy" else (second, first)
        return f"{year if len(year) == 4 else '20' + year}-{month:02}-{day:02}"

    @cached_property
    def _order_in_file(self) -> str:
        """A day above 12 shows the order, if the whole file agrees."""
        dates = (_YEAR_LAST.search(str(cell)) for cell in self._all_times())
        parts = {(int(found[1]) > 12, int(found[3]) > 12) for found in dates if found and found[2] != "."}
        day_first, month_first = (True, False) in parts, (False, True) in parts
        if day_first != month_first:
            self.inferred_order = "dmy" if day_first else "mdy"
        return self.inferred_order


def _zone_of(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None and abs(offset) < 24 * 3600:
        return timezone(timedelta(seconds=offset))
    if name or offset:
        raise Unreadable(f"the zone {name or offset} is not understood; write its offset, such as +01:00")
    return None
