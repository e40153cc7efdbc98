"""Where the points that active players hold above the centre came from, day by day.

The sources add up exactly to that total. Two equal sides with equal RDs trade points and make none, so
what a match makes is split three ways: the bonus, the extra players of a larger side, and the rest.

An undated match makes nobody active. Its points come in with the players, at their first dated match.
"""

from collections import defaultdict
from datetime import date
from enum import StrEnum

import numpy as np

from ratings.core.batches import RatedBatch
from ratings.core.days import DATED_FROM_MICROSECONDS, DAY, FIRST_DATED_DAY, day_of, days_and_modes
from ratings.core.drift import ACTIVE_FOR
from ratings.core.engine import Engine
from ratings.core.ledger import INSTANT, Array, microseconds, moment_of
from ratings.core.records import SIDES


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


def match_sources(rated: RatedBatch) -> dict[Source, Array]:
    """Gives the points that each of these rated matches made, by source."""
    batch, terms = rated.batch, rated.terms
    size_1, size_2 = batch.side_sizes
    for_result = terms["weight"] * terms["for_result"]
    side_1, side_2 = (batch.per_match(for_result * (batch.seats["team"] == side)) for side in SIDES)
    paired = np.minimum(size_1, size_2) * (side_1 / size_1 + side_2 / size_2)
    return {
        Source.UNEQUAL_RDS: paired,
        Source.UNEVEN: (side_1 + side_2 - paired) * (size_1 != size_2),
        Source.BONUS: batch.per_match(terms["weight"] * terms["bonus"]),
        Source.CATCH_UP: batch.per_match(terms["catch_up"]),
    }


class DriftAccount:
    """Give it the rated matches of each batch that the engine plays, then ask for the flows."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._centre = engine, engine.model.rules.centre
        self._flows: Flows = defaultdict(lambda: defaultdict(float))

    def add(self, rated: RatedBatch) -> None:
        places, place = days_and_modes(rated.batch.matches)
        for source, points in match_sources(rated).items():
            for (day, mode), made in zip(places, np.bincount(place, points).tolist(), strict=True):
                self._book_on(day, source, made, mode)
                self._book_on(day, source, made)

        lines, at = rated.terms, rated.batch.matches["at"][rated.batch.owner]
        first = lines["number"] == 1
        self._book(at[first], Source.SEEDS, lines["previous_rating"][first] - self._centre)
        self._book(at[first], Source.ADJUSTMENTS, (lines["rating_before"] - lines["previous_rating"])[first])
        was_undated = lines["previous_at"] < DATED_FROM_MICROSECONDS
        back = was_undated | (at > lines["previous_at"] + ACTIVE_FOR // INSTANT)
        self._book(at[back], Source.ARRIVING, lines["rating_before"][back] - self._centre)
        players, rated_at, rating = (
            lines[name][~first] for name in ("player", "previous_at", "previous_rating")
        )
        self._between_matches(players, rated_at, rating, at[~first])

    def flows(self) -> Flows:
        """Flows run on past the last match, until everyone would have gone inactive. Ask once."""
        ends = [
            (player, microseconds(end.rated_at), end.rating, np.inf)
            for player in self._engine.first_rated_at
            for end in self._engine.ends_of(player).values()
            if end.rated_at
        ]
        self._between_matches(*np.array(ends).reshape(-1, 4).T)
        return self._flows

    def _between_matches(self, players: Array, rated_at: Array, ratings: Array, next_at: Array) -> None:
        """Books what is adjusted while a player is active, and what leaves with them when they are not."""
        dated = rated_at >= DATED_FROM_MICROSECONDS
        players, rated_at, ratings, next_at = players[dated], rated_at[dated], ratings[dated], next_at[dated]
        inactive_at, held = rated_at + ACTIVE_FOR // INSTANT, ratings - self._centre
        adjustments = self._engine.adjustments
        for n in np.flatnonzero(adjustments.may_apply(players, rated_at)):
            span = moment_of(rated_at[n]), moment_of(min(next_at[n], inactive_at[n]))
            for at, points in adjustments.steps(int(players[n]), ratings[n], *span):
                self._book_on(day_of(at or span[0]), Source.ADJUSTMENTS, points)
                held[n] += points
        leaves = next_at > inactive_at
        self._book(inactive_at[leaves], Source.LEAVING, -held[leaves])

    def _book(self, at: Array, source: Source, points: Array) -> None:
        days, day = np.unique(at // (DAY // INSTANT), return_inverse=True)
        for number, made in zip(days.tolist(), np.bincount(day, points).tolist(), strict=True):
            self._book_on(moment_of(number * (DAY // INSTANT)).date(), source, made)

    def _book_on(self, day: date, source: Source, points: float, mode: str = "") -> None:
        if points and day >= FIRST_DATED_DAY:
            self._flows[day, mode][source] += points
