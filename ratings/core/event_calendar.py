"""Which days belong to which season and period."""

import re
from collections.abc import Iterable
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from ratings.core.days import DAY


class Span(NamedTuple):
    """Both days are included."""

    first: date
    last: date

    def holds(self, day: date) -> bool:
        return self.first <= day <= self.last

    def overlaps(self, other: "Span") -> bool:
        return self.first <= other.last and other.first <= self.last


def half_year(day: date) -> Span:
    if day.month <= 6:
        return Span(date(day.year, 1, 1), date(day.year, 6, 30))
    return Span(date(day.year, 7, 1), date(day.year, 12, 31))


def default_season(day: date, defined: Iterable[Span]) -> Span:
    """A day outside every defined season gets as much of its half-year as they leave free."""
    first, last = half_year(day)
    for season in defined:
        if season.last < day:
            first = max(first, season.last + DAY)
        else:
            last = min(last, season.first - DAY)
    return Span(first, last)


def default_name(season: Span) -> str:
    if season == half_year(season.first):
        return f"{season.first.year} H{1 if season.first.month == 1 else 2}"
    return f"{season.first} to {season.last}"


def named_half_year(name: str) -> Span | None:
    """The half-year whose default name this is."""
    found = re.fullmatch(r"([1-9][0-9]{3}) H([12])", name)
    return half_year(date(int(found[1]), 6 * int(found[2]), 1)) if found else None


def divided(season: Span, patches: Iterable[date]) -> list[Span]:
    """The season's periods. Each balance patch starts a new one on its day."""
    edges = sorted({season.first, *patches, season.last + DAY})
    return [Span(first, following - DAY) for first, following in pairwise(edges)]
