"""Where the points that active players hold above the centre came from, day by day.

The sources add up exactly to that total. Two equal sides with equal RDs trade points and make none, so
what a match makes is split three ways: the bonus, the extra players of a larger side, and the rest.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from enum import StrEnum
from math import fsum

from ratings.core.adjustments import Adjustments
from ratings.core.days import day_of
from ratings.core.drift import ACTIVE_FOR
from ratings.core.numbers import mean
from ratings.core.rating_models import AnyRules, pool_for
from ratings.core.records import SIDES, Change
from ratings.core.replay import Outcome


class Source(StrEnum):
    UNEQUAL_RDS = "Unequal RDs"
    BONUS = "Performance bonus"
    UNEVEN = "Uneven matches"
    CATCH_UP = "Newcomers catching up"
    SEEDS = "Starts and seeds"
    ADJUSTMENTS = "Adjustments"
    ARRIVING = "Players coming back"
    LEAVING = "Players going inactive"


# Net points by source, for each UTC day and mode. The empty mode holds the whole: every mode's points,
# and those that no match caused.
Flows = dict[tuple[date, str], dict[Source, float]]


def match_sources(outcome: Outcome) -> dict[Source, float]:
    lines = list(zip(outcome.match.humans, outcome.changes, strict=True))
    sides = [[c.weight * c.glicko_change for human, c in lines if human.team == team] for team in SIDES]
    paired = min(map(len, sides)) * fsum(map(mean, sides))
    return {
        Source.UNEQUAL_RDS: paired,
        Source.UNEVEN: fsum(map(fsum, sides)) - paired if len(sides[0]) != len(sides[1]) else 0.0,
        Source.BONUS: fsum(change.weight * change.bonus for change in outcome.changes),
        Source.CATCH_UP: fsum(change.growth for change in outcome.changes),
    }


class DriftAccount:
    """Give it each rated outcome in order, then ask for the flows."""

    def __init__(self, rules: AnyRules, adjustments: Adjustments) -> None:
        self._rules, self._adjustments = rules, adjustments
        self._last: dict[tuple[int, str], tuple[datetime, float]] = {}
        self._flows: Flows = defaultdict(lambda: defaultdict(float))

    def add(self, outcome: Outcome) -> None:
        at, mode = outcome.match.played_at, str(outcome.match.mode)
        day, pool = day_of(at), pool_for(mode, self._rules)
        for source, points in match_sources(outcome).items():
            if points:
                self._flows[day, mode][source] += points
                self._flows[day, ""][source] += points
        for change in outcome.changes:
            self._since_last_match(change, self._last.get((change.player, pool)), at)
            self._last[change.player, pool] = at, change.rating_after

    def flows(self) -> Flows:
        """They run on past the last match, to the day when everyone would have gone inactive."""
        for (player, _), last in self._last.items():
            self._go_inactive(player, *last)
        self._last.clear()
        return self._flows

    def _since_last_match(self, change: Change, last: tuple[datetime, float] | None, at: datetime) -> None:
        brings = change.rating_before - self._rules.centre
        if last is None:
            adjusted = fsum(a.points for a in self._adjustments.between(change.player, None, at))
            self._book(at, Source.ADJUSTMENTS, adjusted)
            self._book(at, Source.SEEDS, brings - adjusted)
        elif at <= last[0] + ACTIVE_FOR:
            self._book_adjustments(change.player, last[0], at)
        else:
            self._go_inactive(change.player, *last)
            self._book(at, Source.ARRIVING, brings)

    def _go_inactive(self, player: int, played_at: datetime, rating: float) -> None:
        adjusted = self._book_adjustments(player, played_at, played_at + ACTIVE_FOR)
        self._book(played_at + ACTIVE_FOR, Source.LEAVING, self._rules.centre - rating - adjusted)

    def _book_adjustments(self, player: int, since: datetime, before: datetime) -> float:
        adjusted = 0.0
        for adjustment in self._adjustments.between(player, since, before):
            self._book(adjustment.at, Source.ADJUSTMENTS, adjustment.points)
            adjusted += adjustment.points
        return adjusted

    def _book(self, at: datetime, source: Source, points: float) -> None:
        if points:
            self._flows[day_of(at), ""][source] += points


def totals(days: Iterable[Mapping[str, float]]) -> dict[Source, float]:
    """Of the sources that made or took any points."""
    listed = list(days)
    summed = {source: fsum([day.get(source, 0.0) for day in listed]) for source in Source}
    return {source: points for source, points in summed.items() if points}
