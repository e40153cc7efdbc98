"""Splits the move in the active players' mean rating into parts that add up to it, day by day.

Points that come in on a day are shared among the players who are active at its end. The points that were held
already are then shared among more players, or fewer, which is a part of its own.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import pairwise
from math import floor
from typing import NamedTuple

HEAD_COUNT = "The number of active players changed"


class Day(NamedTuple):
    day: date
    players: int
    mean_rating: float


def daily_parts(
    days: Sequence[Day], points: Mapping[date, Mapping[str, float]], centre: float, rest: str
) -> dict[date, dict[str, float]]:
    """The first day is the start, and has no parts. Whatever the `points` do not explain is called `rest`."""
    dates, made = [day.day for day in days], [Counter[str]() for _ in days]
    for day, sources in points.items():
        # A day on which nobody was active has no mean, so its points count on the next that has one.
        if dates[0] < day <= dates[-1]:
            made[bisect_left(dates, day)].update(sources)
    parts: dict[date, dict[str, float]] = {dates[0]: {}}
    for (before, now), sources in zip(pairwise(days), made[1:], strict=True):
        own = {source: total / now.players for source, total in sources.items()}
        own[HEAD_COUNT] = (before.mean_rating - centre) * (before.players / now.players - 1)
        parts[now.day] = own | {rest: now.mean_rating - before.mean_rating - sum(own.values())}
    return parts


def rounded_to_add_up(parts: Mapping[str, float], whole: float) -> dict[str, float]:
    """Rounds to two decimals, by largest remainders, and leaves out the parts that come to nothing."""
    cents = {label: floor(part * 100) for label, part in parts.items()}
    missing = round(round(whole, 2) * 100) - sum(cents.values())
    for label in sorted(parts, key=lambda label: cents[label] - parts[label] * 100)[:missing]:
        cents[label] += 1
    return {label: amount / 100 for label, amount in cents.items() if amount}
