"""Times in their ordinary spellings. What is ambiguous is refused, never guessed."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cached_property, partial
from itertools import islice
from typing import Any

from dateutil import parser

from elefrac_admin.tablefile.date_words import DateWords
from elefrac_admin.tablefile.values import Unreadable

FIRST_YEAR, LAST_YEAR = 1971, 2199
EXPECTED = "expected a time such as 2026-03-02T20:00:00Z, or Unix seconds"
EXPECTED_DAY = "expected a date such as 2026-03-02"
ORDER_HINT = "settle it with --date-order dmy or --date-order mdy"
LONGEST_TIME, CELLS_SAMPLED = 100, 1000

_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:")
_SPREADSHEET_DAYS = re.compile(r"[3-6]\d{4}([.,]\d+)?")
# dateutil would make a date of a bare number, and of six digits before a clock.
_NO_DATE = re.compile(r"(?!.*\d-\d)[\d+-]*[.,]?\d*|\d{6}\D.*")
_UNIX_SECONDS = re.compile(r"(?!20\d\d[01]\d[0-3]\d[0-2]\d$)\d{9,10}([.,]\d+)?")  # but not 2026030220
_UNIX_MILLISECONDS = re.compile(r"1\d{12}")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})([./-])(\d\d?)\2(\d\d?)(?!\d)\.?")
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?) ?([./ -]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?![\d:])")
_CLOCK = re.compile(r"(?<![\d+-])\d\d?:\d\d")
_DOTTED_CLOCK = re.compile(r"(?<=\d[ T])\d\d?([.,]\d\d){1,2}(?![\d.])")
# As JavaScript, Java and Go write it.
_NAME_AFTER_OFFSET = re.compile(r"([+-]\d\d:?\d\d) ?(\([\w ]+\)|\[[\w/]+\]|(?<= )[A-Z]{3,5})$")
# Not in Etc/GMT+5, which really is five hours behind.
_WORD_BEFORE_OFFSET = re.compile(r"(?<![A-Za-z/])([A-Za-z]{1,5}) ?(?=[+-]\d)")
_WORDS = parser.parserinfo()
_TWO_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001 - they must not lend a zone
_EARLIEST_OFFSET, _LATEST_OFFSET = timedelta(hours=-12), timedelta(hours=14)


class _StartOfDay(datetime):
    """The instant at which a day began in the file's zone. It stands for a date that had no time."""

    # The results of arithmetic are of this class too, but they have no day.
    whole_day: date | None = None

    def __reduce_ex__(self, protocol: Any) -> Any:
        """A large file waits on disk, and `datetime` would pickle itself without the day."""
        return *super().__reduce_ex__(protocol), self.__dict__


def whole_day(moment: datetime) -> date | None:
    """Takes what `TimeReader.read` gave. Returns the day if the cell had no time, and otherwise `None`."""
    return moment.whole_day if isinstance(moment, _StartOfDay) else None


class TimeReader:
    def __init__(
        self,
        zone: tzinfo = UTC,
        date_order: str = "",
        all_times: Callable[[], Iterable[object]] = tuple,
        order_hint: str = ORDER_HINT,
    ) -> None:
        self._zone, self._date_order = zone, date_order
        self._all_times, self._order_hint = all_times, order_hint
        self._words = DateWords(all_times)
        self.assumed_zone = False
        self.inferred_order = ""

    def read(self, cell: object) -> datetime:
        moment = self._as_written(cell, EXPECTED)
        if not isinstance(moment, datetime):
            return self._start_of(moment)
        if moment.tzinfo is None:
            self.assumed_zone = True
            moment = moment.replace(tzinfo=self._zone)
            if moment.utcoffset() != moment.replace(fold=1).utcoffset():
                raise Unreadable(
                    f"the clocks changed at this time in {self._zone}; add its offset, such as +01:00"
                )
        elif (offset := moment.utcoffset()) and not _EARLIEST_OFFSET <= offset <= _LATEST_OFFSET:
            raise Unreadable("no zone has this offset; if it is a span of time, give only its end")
        return moment.astimezone(UTC)

    def read_day(self, cell: object) -> date:
        """The day as written, whatever time or offset follows it. Only Unix time needs the zone."""
        written = self._as_written(cell, EXPECTED_DAY)
        return written.date() if isinstance(written, datetime) else written

    def _start_of(self, day: date) -> datetime:
        """Where the clocks change at midnight, this is still the day's first instant."""
        self.assumed_zone = True
        instant = datetime.combine(day, time.min, self._zone).astimezone(UTC)
        start = _StartOfDay.combine(instant.date(), instant.timetz())
        start.whole_day = day
        return start

    def _as_written(self, cell: object, expected: str) -> datetime | date:
        moment = cell if isinstance(cell, date) else self._parse(str(cell), expected)
        if isinstance(cell, datetime) and _is_bare_midnight(cell) and not self._keeps_times_of_day:
            moment = cell.date()
        if not FIRST_YEAR <= moment.year <= LAST_YEAR:
            raise Unreadable(f"expected a year from {FIRST_YEAR} to {LAST_YEAR}")
        return moment

    def _parse(self, text: str, expected: str) -> datetime | date:
        if not _ISO.match(text):
            if _UNIX_SECONDS.fullmatch(text):
                return datetime.fromtimestamp(float(text.replace(",", ".")), self._zone)
            if _UNIX_MILLISECONDS.fullmatch(text):
                return datetime.fromtimestamp(int(text) / 1000, self._zone)
            if not _CLOCK.search(text):
                text = _DOTTED_CLOCK.sub(lambda clock: re.sub("[.,]", ":", clock[0]), text)
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            return self._parse_in_any_language(text, expected)
        return moment.date() if len(text) <= len("2026-03-02") and _is_bare_midnight(moment) else moment

    def _parse_in_any_language(self, text: str, expected: str) -> datetime | date:
        try:
            return self._parse_freely(text, expected)
        except Unreadable:
            if len(text) > LONGEST_TIME or not (english := self._words.in_english(text)):
                raise
        return self._parse_freely(english, expected)

    def _parse_freely(self, text: str, expected: str) -> datetime | date:
        if _SPREADSHEET_DAYS.fullmatch(text):
            raise Unreadable(f"{expected}; if a spreadsheet made this number, format the column as a date")
        if len(text) > LONGEST_TIME or _NO_DATE.fullmatch(text):
            raise Unreadable(expected)

        text = _NAME_AFTER_OFFSET.sub(r"\1", _WORD_BEFORE_OFFSET.sub(_set_apart, text.replace("−", "-")))
        if not re.match(r"\d{4}", text):
            text = _YEAR_LAST.sub(self._as_iso_date, text, count=1)
        found = _YEAR_FIRST.search(text)
        if found and int(found[3]) > 12:  # dateutil would swap day and month
            raise Unreadable(f"there is no month {found[3]}")

        # dateutil guesses what the text leaves open, so it is asked again with other guesses to make.
        try:
            parse = partial(parser.parse, text, tzinfos=_zone_of)
            moment, with_other_defaults = (parse(default=default) for default in _TWO_DEFAULTS)
            day_first = moment if found or re.match(r"\d{4}", text) else parse(dayfirst=True)
        except (parser.ParserError, ArithmeticError):
            raise Unreadable(expected) from None
        if moment != with_other_defaults:
            raise Unreadable("expected a whole date, with day, month and year")
        if moment != day_first:
            raise Unreadable("the day and the month could be either way round; write it as year-month-day")
        has_no_time = _is_bare_midnight(moment) and parse(default=_TWO_DEFAULTS[0].replace(hour=1)).hour == 1
        return moment.date() if has_no_time else moment

    def _as_iso_date(self, found: re.Match[str]) -> str:
        first, separator, second, year = int(found[1]), found[2], int(found[3]), found[4]
        order = self._date_order or ("dmy" if separator == "." or first == second else self._order_in_file)
        if not order:
            raise Unreadable(f"the day and the month could be either way round; {self._order_hint}")
        day, month = (first, second) if order == "dmy" else (second, first)
        century = "" if len(year) == 4 else "19" if int(year) >= FIRST_YEAR % 100 else "20"
        return f"{century}{year}-{month:02}-{day:02}"

    @cached_property
    def _order_in_file(self) -> str:
        """A day above 12 shows the order, if the whole file agrees."""
        dates = (_YEAR_LAST.search(str(cell)) for cell in self._all_times())
        parts = {(int(found[1]) > 12, int(found[3]) > 12) for found in dates if found and found[2] != "."}
        day_first, month_first = (True, False) in parts, (False, True) in parts
        if day_first != month_first:
            self.inferred_order = "dmy" if day_first else "mdy"
        return self.inferred_order

    @cached_property
    def _keeps_times_of_day(self) -> bool:
        """A workbook stores a date as its midnight. That is a time only if most other cells have one."""
        moments = [cell for cell in islice(self._all_times(), CELLS_SAMPLED) if isinstance(cell, datetime)]
        return 2 * sum(map(_is_bare_midnight, moments)) < len(moments)


def _is_bare_midnight(moment: datetime) -> bool:
    return moment.tzinfo is None and moment.time() == time.min


def _set_apart(found: re.Match[str]) -> str:
    """Puts a name that means nothing, and a space, in place of a zone's name.

    dateutil reads CET+0100 the POSIX way, as an hour behind, and it ignores the offset in UTC +0100.
    """
    meanings = (_WORDS.month, _WORDS.weekday, _WORDS.ampm, _WORDS.hms)
    return found[0] if any(meaning(found[1]) is not None for meaning in meanings) else " ZONE "


def _zone_of(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None and abs(offset) < 24 * 3600:
        return timezone(timedelta(seconds=offset))
    if name or offset:
        raise Unreadable(f"the zone {name or offset} is not understood; write its offset, such as +01:00")
    return None
