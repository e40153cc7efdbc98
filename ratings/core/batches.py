"""Many matches as arrays, which is how they are compiled, checked and stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from math import nan
from typing import NamedTuple

import numpy as np

from ratings.core.eligibility import Unrated
from ratings.core.ledger import LINE, Array, Lines, line_of, microseconds
from ratings.core.performance import has_fair_stats, stats_of
from ratings.core.rating_models import AnyRules, pool_for
from ratings.core.records import SIDES, TEAM_MODES, MatchRecord, Mode
from ratings.core.replay import Outcome

NO_WINNER = -1
MATCH = np.dtype(
    [
        ("key", "i8"),
        ("at", "i8"),
        ("mode", "U16"),
        ("winner", "i8"),
        ("fair_stats", "?"),
        ("voided", "?"),
        ("humans", "i8"),
    ]
)
# A team or party of 0 is none.
SEAT = np.dtype(
    [("player", "i8"), ("team", "i8"), ("party", "i8"), ("left", "?"), ("stats", "f8", 4)], align=True
)


@dataclass(frozen=True)
class Batch:
    """`matches` are in rating order, and `seats` holds the humans of one after another."""

    match_ids: Sequence[str]
    times: Sequence[datetime]
    matches: Array
    seats: Array

    @classmethod
    def of(cls, records: Sequence[MatchRecord]) -> "Batch":
        matches = [
            (m.key, microseconds(m.played_at), m.mode, _winner(m), has_fair_stats(m), m.voided, len(m.humans))
            for m in records
        ]
        seats = [
            (h.player, h.team or 0, h.party or 0, h.left, stats_of(h)) for m in records for h in m.humans
        ]
        ids, times = [m.match_id for m in records], [m.played_at for m in records]
        return cls(ids, times, np.array(matches, MATCH), np.array(seats, SEAT))

    @cached_property
    def bounds(self) -> Array:
        """Match `n` has the seats from `bounds[n]` to `bounds[n + 1]`."""
        return np.concatenate([[0], np.cumsum(self.matches["humans"])])

    @cached_property
    def owner(self) -> Array:
        """Each seat's match, by its place in the batch."""
        return np.repeat(np.arange(len(self.matches)), self.matches["humans"])

    def per_match(self, of_seats: Array) -> Array:
        return np.bincount(self.owner, of_seats, len(self.matches))

    def last_played(self) -> dict[int, datetime]:
        """By player. Custom Match counts in no statistic."""
        counted = (self.matches["mode"] != Mode.CUSTOM)[self.owner]
        times = map(self.times.__getitem__, self.owner[counted].tolist())
        return dict(zip(self.seats["player"][counted].tolist(), times, strict=True))

    def alter(self, instead: Mapping[int, MatchRecord]) -> None:
        """Puts in other versions of some matches. They must have the same time and number of humans."""
        for n in np.flatnonzero(np.isin(self.matches["key"], list(instead))):
            other = Batch.of([instead[self.matches["key"][n]]])
            self.matches[n], self.seats[self.bounds[n] : self.bounds[n + 1]] = other.matches[0], other.seats

    def why_unrated(self, cutover: datetime | None) -> Array:
        """As `eligibility.why_unrated`, with "" for a match that is rated."""
        matches = self.matches
        side_1, side_2 = (self.per_match(self.seats["team"] == side) for side in SIDES)
        obstacles = {
            Unrated.VOIDED: matches["voided"],
            Unrated.MODE: ~np.isin(matches["mode"], list(map(str, TEAM_MODES))),
            Unrated.NO_RESULT: matches["winner"] == NO_WINNER,
            Unrated.NO_HUMANS: (side_1 == 0) | (side_2 == 0) | (side_1 + side_2 < matches["humans"]),
            Unrated.BEFORE_CUTOVER: matches["at"] < (microseconds(cutover) if cutover else -np.inf),
        }
        return np.select(list(obstacles.values()), list(map(str, obstacles)), "")


class RatedBatch(NamedTuple):
    """`forecasts` has a row for each match and `terms` for each seat. Both are NaN where unrated."""

    batch: Batch
    unrated: Array
    forecasts: Array
    terms: Array

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> "RatedBatch":
        batch = Batch.of([outcome.match for outcome in outcomes])
        unrated = np.array([str(outcome.unrated or "") for outcome in outcomes])
        forecasts = np.array([outcome.forecast or (nan, nan, nan) for outcome in outcomes])
        terms = np.full(len(batch.seats), nan, LINE)
        lines = [line for outcome in outcomes for line in map(line_of, outcome.changes, outcome.previous)]
        terms[(unrated == "")[batch.owner]] = np.array(lines, LINE)
        return cls(batch, unrated, forecasts, terms)

    @property
    def is_rated(self) -> Array:
        return self.unrated == ""

    def lines(self, rules: AnyRules) -> Lines:
        matches, owner = self.batch.matches, self.batch.owner
        pools = np.array([pool_for(mode, rules) for mode in matches["mode"].tolist()])
        lines = Lines(self.terms, matches["key"][owner], matches["at"][owner], pools[owner])
        return lines if self.is_rated.all() else lines.where(self.is_rated[owner])


def _winner(match: MatchRecord) -> int:
    return NO_WINNER if match.winner is None else match.winner
