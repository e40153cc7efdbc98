"""Turns batches of matches into ledger lines. Every rating, live or in a trial, comes from here."""

from collections.abc import Mapping
from datetime import datetime
from functools import cache
from math import isnan, nan
from typing import get_type_hints

import numpy as np

from ratings.core import lineup, numbers, performance, replay_loop
from ratings.core.adjustments import Adjustments
from ratings.core.batches import Batch, RatedBatch
from ratings.core.catalogue import AnyRules, model_of
from ratings.core.conditions import Conditions
from ratings.core.credits import NO_CREDITS, Credits
from ratings.core.ledger import LINE, SCORE_TERMS, Array, main_pool, microseconds, moment_of
from ratings.core.loops import Loop
from ratings.core.model import ONLY_POOL, RatingModel
from ratings.core.records import Standing
from ratings.core.seeding import Origin, Origins

# Where a player's ledger ends in one pool. It is a `Standing` as a record.
STATE = np.dtype([(name, "f8") for name in ("rating", "rd", "volatility", "matches", "rated_at")])
# No match is that old, so it marks a state that is still all zeros.
UNUSED = 0.0
# What came between a player's last match and this one: a carried rating, unless it is NaN, and then points.
ADJUSTMENT = np.dtype([(name, "f8") for name in ("rating", "rd", "at", "points")])


class Engine:
    """Give it batches in rating order.

    `resume_from` skips a past that is already rated: it holds each player's standings, by pool.
    """

    def __init__(
        self,
        rules: AnyRules,
        origins: Origins,
        cutover: datetime | None = None,
        adjustments: Adjustments | None = None,
        resume_from: Mapping[int, Mapping[str, Standing]] | None = None,
        *,
        compiled: bool = False,
        credits: Credits = NO_CREDITS,
    ) -> None:
        self.model, self.origins, self.adjustments = model_of(rules), origins, adjustments or Adjustments()
        self._cutover, self._compiled = self.model.rated_from(cutover), compiled
        self._credits = credits
        self.resumed = frozenset(resume_from or ())
        # An engine that resumes must be told of the matches that came before.
        self.conditions = Conditions()
        # It holds the players who were not resumed.
        self.first_rated_at: dict[int, datetime] = {}
        # A row of states for each pool, indexed by player key.
        self._pools: dict[str, int] = {}
        self._states = np.zeros((0, max(self.resumed, default=0) + 1), STATE)
        for player, by_pool in (resume_from or {}).items():
            for pool, end in by_pool.items():
                number = self._number_of(pool)
                self._states[number, player] = _state_of(end)

    def play(self, batch: Batch, *, with_lines: bool = True) -> RatedBatch:
        """Fitting needs only the forecasts, and is quicker without the lines."""
        unrated = batch.why_unrated(self._cutover)
        is_rated = unrated == ""
        rated_seats = np.repeat(is_rated, batch.matches["humans"])
        rows = self._rows_of(batch)
        self._start_newcomers(batch, rated_seats, rows)
        adjusted, adjustments = self._adjustments_in(batch, rated_seats, rows)

        forecasts = np.full((len(unrated), 3), nan)
        lines = np.empty(len(batch.seats) if with_lines else 0, LINE)
        if with_lines:
            lines[~rated_seats] = nan
        score_terms = np.zeros(len(lines) * self.model.reads_scores, SCORE_TERMS)
        if self.model.reads_conditions:
            self.conditions.fill_in(batch.matches)
        batch.matches["head_start"] = self._credits.head_starts(batch) if self._credits else 0.0
        # Plain Python copies whatever it is given, so it gets only the states that are in use.
        used, rows = (slice(None), rows) if self._compiled else np.unique(rows, return_inverse=True)
        all_states = self._states.reshape(-1)
        states = all_states[used]
        loop, player_record = _loop_of(type(self.model))
        players = np.zeros(batch.matches["humans"].max(initial=0), player_record)
        facts = (batch.matches, np.flatnonzero(is_rated), batch.bounds, batch.seats)
        reads = (*facts, rows, adjusted, adjustments, self.model.rules)
        loop.run(reads, (states, players, forecasts, lines, score_terms), compiled=self._compiled)
        all_states[used] = states
        return RatedBatch(batch, unrated, forecasts, lines, score_terms if len(score_terms) else None)

    def ends_of(self, player: int) -> dict[str, Standing]:
        """Returns the standing after the player's last match in each pool, without any adjustment since."""
        if player >= self._states.shape[1]:
            return {}
        states = zip(self._pools, self._states[:, player].tolist(), strict=True)
        return {
            pool: Standing(rating, rd, volatility, int(matches), None if isnan(at) else moment_of(at))
            for pool, (rating, rd, volatility, matches, at) in states
            if matches
        }

    def standing(self, player: int, before: datetime | None = None, pool: str | None = None) -> Standing:
        """Gives the standing in the player's main pool, unless another is named."""
        ends = self.ends_of(player)
        last = ends.get(main_pool(ends) if pool is None else pool)
        return self.adjustments.applied(player, last or self.model.start(self.origin(player).rating), before)

    def origin(self, player: int) -> Origin:
        """The origin is right only for a player who was not resumed."""
        return self.origins.of(player, self.first_rated_at.get(player))

    def _number_of(self, pool: str) -> int:
        if pool not in self._pools:
            self._pools[pool] = len(self._pools)
            self._make_room(self._states.shape[1])
        return self._pools[pool]

    def _make_room(self, players: int) -> None:
        old, self._states = self._states, np.zeros((len(self._pools), players), STATE)
        self._states[: old.shape[0], : old.shape[1]] = old

    def _rows_of(self, batch: Batch) -> Array:
        """Finds where each seat's state is, counting through one pool after another."""
        players = np.ascontiguousarray(batch.seats["player"])
        needed = players.max(initial=0) + 1
        if needed > self._states.shape[1]:
            self._make_room(needed + needed // 8)
        if not self.model.rates_per_mode:
            return players + self._number_of(ONLY_POOL)
        modes, of_match = np.unique(batch.matches["mode"], return_inverse=True)
        pools = np.array([self._number_of(mode) for mode in modes.tolist()], int)
        return players + (pools * self._states.shape[1])[of_match][batch.owner]

    def _start_newcomers(self, batch: Batch, rated_seats: Array, rows: Array) -> None:
        states = self._states.reshape(-1)
        theirs = np.flatnonzero(rated_seats & (states["rated_at"][rows] == UNUSED))
        first_seat = np.empty(len(states), int)
        first_seat[rows[theirs[::-1]]] = theirs[::-1]  # Of several values for one place, the last stays.
        first_seats = theirs[first_seat[rows[theirs]] == theirs]
        matches = batch.bounds.searchsorted(first_seats, "right") - 1
        ratings = []
        arrivals = zip(batch.seats["player"][first_seats].tolist(), matches.tolist(), strict=True)
        for player, match in arrivals:
            if player not in self.resumed:
                self.first_rated_at.setdefault(player, batch.times[match])
            ratings.append(self.origin(player).rating)
        distinct, which = np.unique(ratings, return_inverse=True)
        starts = np.array([_state_of(self.model.start(rating)) for rating in distinct.tolist()], STATE)
        states[rows[first_seats]] = starts[which]

    def _adjustments_in(self, batch: Batch, rated_seats: Array, rows: Array) -> tuple[Array, Array]:
        """Lists the adjustments, and gives each seat's place in that list. The first does nothing."""
        adjusted, found = np.zeros(len(rows), int), [(nan, nan, nan, 0.0)]
        if self.adjustments.players:
            players, rated_at = batch.seats["player"], self._states.reshape(-1)["rated_at"][rows]
            last_match: dict[int, datetime | None] = {}
            for seat in np.flatnonzero(rated_seats & self.adjustments.may_apply(players, rated_at)):
                before_batch = None if isnan(rated_at[seat]) else moment_of(rated_at[seat])
                since = last_match.get(rows[seat], before_batch)
                at = last_match[rows[seat]] = batch.times[batch.owner[seat]]
                carry, points = self.adjustments.net(players[seat], since, at)
                if carry:
                    carried_at = microseconds(carry.at) if carry.at else nan
                    adjusted[seat] = len(found)
                    found.append((carry.rating, carry.rd, carried_at, points))
                elif points:
                    adjusted[seat] = len(found)
                    found.append((nan, nan, nan, points))
        return adjusted, np.array(found, ADJUSTMENT)


def _state_of(standing: Standing) -> tuple[float, ...]:
    return *standing[:-1], microseconds(standing.rated_at) if standing.rated_at else nan


@cache
def _loop_of(model: type[RatingModel]) -> tuple[Loop, np.dtype]:
    """Returns the model's loop, and the record in which that works on a player."""
    modules = (replay_loop, lineup, numbers, performance, *model.formulas)
    fields = get_type_hints(model.player_record).items()
    loop = Loop(replay_loop.replay_with(model.formulas[0]), modules, f"replay_{model.key}")
    return loop, np.dtype([(name, "i8" if kind is int else "f8") for name, kind in fields])
