"""One summary of the active players' ratings for each day."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

import numpy as np
from more_itertools import peekable

from ratings.core.adjustments import Adjustments
from ratings.core.numbers import mean
from ratings.core.rating_models import AnyRules, main_pool, rd_at
from ratings.core.records import Standing

DAY = timedelta(days=1)
ACTIVE_FOR = timedelta(days=30)


class DaySummary(NamedTuple):
    day: date
    players: int
    mean_rating: float
    p10: float
    p25: float
    median: float
    p75: float
    p90: float
    mean_rd: float
    provisional_share: float


def start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)


def summarise_days(
    ledger: Iterable[tuple[datetime, int, str, Standing]],
    first: date,
    last: date,
    rules: AnyRules,
    adjustments: Adjustments,
) -> Iterator[DaySummary]:
    """The state at the end of each UTC day on which anyone was active.

    `ledger` holds each player's pool and standing after each match, oldest first, from `ACTIVE_FOR`
    before the first day.
    """
    upcoming = peekable(ledger)
    active: dict[tuple[int, str], tuple[datetime, Standing]] = {}
    day = first
    while day <= last and (active or upcoming):
        end = start_of(day + DAY)
        while upcoming and upcoming.peek()[0] < end:
            played_at, player, pool, standing = next(upcoming)
            active[player, pool] = played_at, standing
        since = end - ACTIVE_FOR
        active = {key: seen for key, seen in active.items() if seen[0] >= since}
        by_player: dict[int, dict[str, Standing]] = defaultdict(dict)
        for (player, pool), (_, standing) in active.items():
            by_player[player][pool] = adjustments.applied(player, standing, end)
        if by_player:
            yield _summarise(day, [by_pool[main_pool(by_pool)] for by_pool in by_player.values()], rules)
        day += DAY


def _summarise(day: date, standings: list[Standing], rules: AnyRules) -> DaySummary:
    ratings = [standing.rating for standing in standings]
    p10, p25, median, p75, p90 = np.percentile(ratings, [10, 25, 50, 75, 90]).tolist()
    end = start_of(day + DAY)
    mean_rd = mean([rd_at(standing, end, rules) for standing in standings])
    provisional = mean([standing.matches < rules.provisional_matches for standing in standings])
    return DaySummary(day, len(ratings), mean(ratings), p10, p25, median, p75, p90, mean_rd, provisional)
