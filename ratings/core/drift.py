"""One summary of the active players' ratings for each day."""

from bisect import insort
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ratings.core.adjustments import Adjustments
from ratings.core.days import DATED_FROM_MICROSECONDS, DAY, start_of
from ratings.core.ledger import INSTANT, MICROSECONDS_A_WEEK, Lines, microseconds, moment_of
from ratings.core.model import RatingModel
from ratings.core.records import Standing

ACTIVE_FOR = timedelta(days=30)

_SHARES = np.array([0.1, 0.25, 0.5, 0.75, 0.9])
_MATCHES, _RATED_AT = map(Standing._fields.index, ("matches", "rated_at"))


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


class DaySummaries:
    """The state at the end of each UTC day on which anyone was active, from `first` to `last`.

    Give it the ledger oldest first: all of it, or from `ACTIVE_FOR` before the `first` day.
    """

    def __init__(self, first: date | None, last: date, model: RatingModel, adjustments: Adjustments) -> None:
        self._day, self._last, self._model, self._adjustments = first, last, model, adjustments
        self._pools: list[str] = []
        # Each field of a standing, by pool and player key.
        self._standings = np.zeros((len(Standing._fields), 0, 1))
        self._days: list[DaySummary] = []

    def add(self, lines: Lines) -> None:
        # An undated match makes nobody active on any day.
        dated = lines.at >= DATED_FROM_MICROSECONDS
        lines = lines if dated.all() else lines.where(dated)
        self._make_room(lines)
        day_numbers = lines.at // (DAY // INSTANT)
        starts = np.flatnonzero(np.diff(day_numbers, prepend=-1)).tolist()
        for start, end in pairwise([*starts, len(day_numbers)]):
            self._close_days_before(moment_of(lines.at[start]).date())
            self._follow(lines.where(slice(start, end)))

    def finish(self) -> list[DaySummary]:
        self._close_days_before(date.max)
        return self._days

    def _make_room(self, lines: Lines) -> None:
        missing = int(lines.terms["player"].max(initial=0)) + 1 - self._standings.shape[-1]
        if missing > 0:
            self._standings = np.pad(self._standings, [(0, 0), (0, 0), (0, missing)])
        for pool in np.unique(lines.pool[~np.isin(lines.pool, self._pools)]).tolist():
            insort(self._pools, pool)
            self._standings = np.insert(self._standings, self._pools.index(pool), 0, axis=1)

    def _follow(self, lines: Lines) -> None:
        terms, players = lines.terms, lines.terms["player"].astype(int)
        pool = np.searchsorted(self._pools, lines.pool)
        np.maximum.at(self._standings[_MATCHES], (pool, players), terms["number"])
        latest = terms["number"] == self._standings[_MATCHES, pool, players]
        after = [terms[name] for name in ("rating_after", "rd_after", "volatility_after", "number")]
        self._standings[:, pool[latest], players[latest]] = np.array([*after, lines.at])[:, latest]

    def _close_days_before(self, stop: date) -> None:
        day = self._day or stop
        while day < stop and day <= self._last:
            if summary := self._summary(day):
                self._days.append(summary)
            day = day + DAY if summary else stop
        self._day = day

    def _summary(self, day: date) -> DaySummary | None:
        end = start_of(day + DAY)
        played = self._standings[_MATCHES] * (self._standings[_RATED_AT] >= microseconds(end - ACTIVE_FOR))
        players = np.flatnonzero(played.any(axis=0))
        if not len(players):
            return None
        main_pool = played[:, players].argmax(axis=0) if len(self._pools) > 1 else 0
        ratings, rds, _, matches, rated_at = (field[main_pool, players] for field in self._standings)
        for n in np.flatnonzero(self._adjustments.may_apply(players, rated_at)):
            last = Standing(ratings[n], rds[n], 0.0, 0, moment_of(rated_at[n]))
            ratings[n], rds[n], _, _, since = self._adjustments.applied(players[n], last, end)
            rated_at[n] = microseconds(since or end)
        rds = self._model.grown_rd(rds, (microseconds(end) - rated_at) / MICROSECONDS_A_WEEK)
        # Sorted, so that no sum depends on the players' keys.
        ratings, rds = np.sort(ratings), np.sort(rds)
        percentiles = np.interp(_SHARES * (len(players) - 1), np.arange(len(players)), ratings)
        provisional = matches < self._model.rules.provisional_matches
        figures = (ratings.mean(), *percentiles, rds.mean(), provisional.mean())
        return DaySummary(day, len(players), *map(float, figures))
