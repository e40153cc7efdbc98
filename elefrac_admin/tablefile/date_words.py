"""Puts a date that is written in another language into English. The names come from Babel.

Each language is tried on the whole date, and must know every word of it.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from django.conf import global_settings
from django.utils.translation import to_locale
from more_itertools import map_reduce

from elefrac_admin.tablefile.values import Unreadable

# Babel knows a thousand locales, which take many seconds to load. Django's list has the common ones.
LOCALES = (*(to_locale(code) for code, _ in global_settings.LANGUAGES), "de_AT")
ENGLISH_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
SHORTEST_ABBREVIATION, DATES_REMEMBERED = 3, 20_000

# People write these around a date, and Babel's formats lack them.
_JOINING_WORDS = "a alle am as de del den der el er kl klo las le o om r um в"
# Excel writes this.
_OTHER_MONTH_NAMES = {"de": {"Mrz": 3}}
# Chinese, Japanese and Korean leave no space between words, so each of their signs is taken singly.
_UNSPACED = "\u3040-\ud7ff"
_WORD = re.compile(rf"\d+|[{_UNSPACED}]|[^\d\s.,،/()'’{_UNSPACED}-]+")
_CLOCK = re.compile(r"(?<!\d)\d\d?(:\d\d|h(\d\d)?\b).*")
_WORD_AFTER_CLOCK = re.compile(r"(?<=:\d\d) ?(uhr|uur|h)$", re.IGNORECASE)
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)|[ ./-]\d\d\b")
# These zones would pass for weekdays: "čet" is Thursday in Croatian.
_ZONE_NAME = re.compile(r"\b(CET|MET|PET)\b")

Name = tuple[str, ...]


class DateWords:
    def __init__(self, all_times: Callable[[], Iterable[object]]) -> None:
        self._all_times = all_times

    def in_english(self, text: str) -> str | None:
        """Returns `None` if no language can read it."""
        day, clock = _day_and_clock(text)
        readings = _readings_of(day)
        if not readings or _ZONE_NAME.search(day):
            return None
        meanings = set(readings.values())
        if len(meanings) > 1:
            locales = self._locales_of_file & readings.keys() or set(readings)
            # The Dutch "mei" is a month's name, and only by chance the start of the Irish for June.
            usual = {code for code in locales if _languages()[code].usual_names.intersection(_name_in(day))}
            meanings = {readings[code] for code in usual or locales}
        if len(meanings) > 1:
            raise Unreadable(
                f"languages differ on whether this is {' or '.join(sorted(meanings))}; "
                "write it as year-month-day"
            )
        return f"{meanings.pop()} {_WORD_AFTER_CLOCK.sub('', clock)}".strip()

    @cached_property
    def _locales_of_file(self) -> set[str]:
        """These can read every date of the file that any language can."""
        days = {_day_and_clock(cell)[0] for cell in self._all_times() if isinstance(cell, str)}
        return set(LOCALES).intersection(*filter(None, map(_readings_of, days)))


class _Language(NamedTuple):
    months: dict[Name, int]
    # The months as Babel spells them, without our further abbreviations.
    usual_names: set[str]
    # Weekdays and joining words, which add nothing to a whole date.
    asides: set[Name]
    longest_name: int
    puts_year_first: bool

    def read(self, text: str, words: list[re.Match[str]]) -> str | None:
        parts = list(self._parts(words))
        numbers = [word for name, word in parts if _is_number(name)]
        names = [name for name, _ in parts if not _is_number(name)]
        unexplained = [name for name in names if name not in self.asides]
        if len(numbers) == 3 and not unexplained:
            in_figures = text[numbers[0].start() : numbers[-1].end()]
            return in_figures if len(_WORD.findall(in_figures)) == 3 else None

        # In Spanish, "mar" is both a month and a weekday. It is the month only if no other word is.
        months = unexplained or list({name for name in names if name in self.months})
        if len(numbers) != 2 or len(months) != 1 or months[0] not in self.months:
            return None
        day, year = (number[0] for number in numbers)
        # After a month and a year, a number is more likely an hour than a day.
        if len(day) == 4 and parts[0][0] != months[0]:
            day, year = year, day
        if len(day) > 2 or not (len(year) == 4 or (len(year) == 2 and not self.puts_year_first)):
            return None
        return f"{int(day)} {ENGLISH_MONTHS[self.months[months[0]] - 1]} {year}"

    def _parts(self, words: list[re.Match[str]]) -> Iterator[tuple[Name, re.Match[str]]]:
        """Joins the words that make one name, such as "segunda-feira" or "1月". Each comes with its first."""
        rest = _name_of(words)
        while rest:
            starts = (rest[:length] for length in range(self.longest_name, 1, -1))
            name = next((start for start in starts if start in self.months or start in self.asides), rest[:1])
            yield name, words[-len(rest)]
            rest = rest[len(name) :]


def _day_and_clock(text: str) -> tuple[str, str]:
    text = unicodedata.normalize("NFKC", text)
    clock = _CLOCK.search(text)
    return (text[: clock.start()], clock[0]) if clock else (text, "")


@lru_cache(DATES_REMEMBERED)
def _readings_of(day: str) -> dict[str, str]:
    """Gives the date in English, by each locale that can read it."""
    text = _plain(day)
    words = list(_WORD.finditer(text))
    # Most text that is no date can be told without loading any language.
    if not (2 <= len(re.findall(r"\d+", text)) < len(words) and _YEAR.search(text)):
        return {}
    readings = {locale: language.read(text, words) for locale, language in _languages().items()}
    return {locale: reading for locale, reading in readings.items() if reading}


@cache
def _languages() -> dict[str, _Language]:
    # It is imported here, so that only a file with such dates waits for it.
    from babel import Locale, localedata

    return {code: _language_of(Locale.parse(code)) for code in LOCALES if localedata.exists(code)}


def _language_of(locale: Any) -> _Language:
    written = dict(_names_in(locale.months)) | _OTHER_MONTH_NAMES.get(locale.language, {})
    months = {name: month for text, month in written.items() if not _is_number(name := _name_in(text))}
    usual_names = {word for name in months for word in name}
    months = _abbreviations(months) | months

    formats = [locale.date_formats[width] for width in ("full", "long")]
    joining = " ".join([_JOINING_WORDS, *(re.sub(r"%\(\w+\)s", " ", each.format) for each in formats)])
    asides = {_name_in(text) for text, _ in _names_in(locale.days)} | {(word,) for word in _name_in(joining)}
    longest = max(map(len, [*months, *asides]))
    return _Language(
        months, usual_names, asides, longest, puts_year_first=formats[-1].pattern.startswith("y")
    )


def _names_in(calendar: Any) -> Iterator[tuple[str, int]]:
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated", "short"):
            yield from ((text, number) for number, text in calendar[context].get(width, {}).items())


def _abbreviations(months: Mapping[Name, int]) -> dict[Name, int]:
    """People cut a name where they like, so any start counts that only one month has."""
    starts = (
        (name[0][:length], month)
        for name, month in months.items()
        if len(name) == 1
        for length in range(SHORTEST_ABBREVIATION, len(name[0]))
    )
    meanings = map_reduce(starts, lambda pair: pair[0], lambda pair: pair[1], set)
    return {(start,): own.pop() for start, own in meanings.items() if len(own) == 1}


def _plain(text: str) -> str:
    """Takes off capitals and accents, which people often leave out."""
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", unaccented)


def _name_in(text: str) -> Name:
    return _name_of(_WORD.finditer(_plain(text)))


def _name_of(words: Iterable[re.Match[str]]) -> Name:
    return tuple(word[0].lstrip("0") or "0" for word in words)


def _is_number(name: Name) -> bool:
    return "".join(name).isdecimal()
