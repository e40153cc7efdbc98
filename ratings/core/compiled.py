"""A Glicko-2 replay of a long history: the formulas of `match_rating`, compiled by numba.

It gives the same bits as `Replay`. Importing numba takes seconds, so only long jobs import this.
"""

import hashlib
import inspect
from collections.abc import Callable
from datetime import datetime
from math import isnan, nan
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from ratings.core import glicko2, inactivity, match_rating, numbers, performance, records
from ratings.core.adjustments import Adjustments
from ratings.core.batches import Batch, RatedBatch
from ratings.core.ledger import LINE, MICROSECONDS_A_WEEK, PREVIOUS, Array, moment_of
from ratings.core.rating_models import ONLY_POOL
from ratings.core.records import Change, Standing
from ratings.core.replay import Replay
from ratings.core.rules import Rules
from ratings.core.seeding import Origins

_FORMULAS = (glicko2, inactivity, match_rating, numbers, performance)
# Nothing here allocates or divides by zero, and the checks for both would double the time.
_LEAN: dict[str, Any] = {"error_model": "numpy", "_nrt": False}

# All floats, so that a `Change` can be copied in a loop. A player's key is their row of `_ends`.
_END = np.dtype([(name, "f8") for name in Standing._fields])
_SEATED = np.dtype([(name, "f8") for name in match_rating.Seat._fields])
_TERMS = len(Change._fields)


class CompiledReplay:
    """Give it batches in order."""

    def __init__(
        self, rules: Rules, origins: Origins, cutover: datetime | None, adjustments: Adjustments
    ) -> None:
        # A rule set may hold 200 for 200.0, and each mix of types would be compiled apart.
        self._rules = Rules._make(type(usual)(value) for usual, value in zip(Rules(), rules, strict=True))
        self._origins, self._cutover, self._adjustments = origins, cutover, adjustments
        self._ends = np.zeros(0, _END)
        self._first_rated_at: dict[int, datetime] = {}

    def play(self, batch: Batch) -> RatedBatch:
        unrated = batch.why_unrated(self._cutover)
        is_rated = unrated == ""
        rated_seats = np.flatnonzero(is_rated[batch.owner])
        self._admit_newcomers(batch, rated_seats)
        adjusted = self._adjusted_points(batch, rated_seats)
        forecasts, terms = (
            np.full((len(unrated), 3), nan),
            np.full((len(batch.seats), _TERMS + len(PREVIOUS)), nan),
        )
        seated = np.empty(batch.matches["humans"].max(), _SEATED)
        facts = (batch.matches, np.flatnonzero(is_rated), batch.bounds, batch.seats, batch.seats["stats"])
        _play(*facts, adjusted, self._rules, self._ends, seated, forecasts, terms)
        return RatedBatch(batch, unrated, forecasts, terms.view(LINE).ravel())

    def finish(self) -> Replay:
        """A plain replay that has played the same matches."""
        replay = Replay(self._rules, self._origins, self._cutover, adjustments=self._adjustments)
        replay.first_rated_at = self._first_rated_at
        ends = self._ends[list(self._first_rated_at)].tolist()
        for player, (rating, rd, volatility, matches, at) in zip(self._first_rated_at, ends, strict=True):
            replay.ends[player] = {ONLY_POOL: Standing(rating, rd, volatility, int(matches), moment_of(at))}
        return replay

    def _admit_newcomers(self, batch: Batch, rated_seats: Array) -> None:
        players = batch.seats["player"][rated_seats]
        if (missing := players.max(initial=0) + 1 - len(self._ends)) > 0:
            self._ends = np.concatenate([self._ends, np.zeros(missing, _END)])
        theirs = rated_seats[self._ends["matches"][players] == 0]
        newcomers, first = np.unique(batch.seats["player"][theirs], return_index=True)
        times = map(batch.times.__getitem__, batch.owner[theirs[first]].tolist())
        arrivals = dict(zip(newcomers.tolist(), times, strict=True))
        starts = (self._origins.of(*arrival).standing(self._rules) for arrival in arrivals.items())
        self._ends[newcomers] = np.array([(*start[:-1], nan) for start in starts], _END)
        self._first_rated_at |= arrivals

    def _adjusted_points(self, batch: Batch, rated_seats: Array) -> Array:
        """For each seat, what was given by hand since the player's last match."""
        points, players = np.zeros(len(batch.seats)), batch.seats["player"]
        last: dict[int, datetime | None] = {}
        for seat in rated_seats[np.isin(players[rated_seats], self._adjustments.players)]:
            player, at = players[seat], batch.times[batch.owner[seat]]
            stored = self._ends["rated_at"][player]
            since = last.get(player, None if isnan(stored) else moment_of(stored))
            points[seat], last[player] = self._adjustments.points(player, since, at), at
        return points


@register_jitable(forceinline=True, **_LEAN)
def _take_seat(seated: Any, seat: Any, end: Any, at: int, adjusted: float, rules: Rules) -> None:
    seated.player, seated.team, seated.left = seat.player, seat.team, seat.left
    seated.rating, seated.volatility, seated.matches = end.rating + adjusted, end.volatility, end.matches
    weeks = (at - end.rated_at) / MICROSECONDS_A_WEEK
    seated.rd = inactivity.grown_rd(end.rd, weeks, rules) if end.matches else end.rd


@register_jitable(forceinline=True, **_LEAN)
def _enter(change: Any, at: int, line: Array, end: Any) -> None:
    for column, term in enumerate(change):
        line[column] = term
    for column, term in enumerate((end.rating, end.rd, end.volatility, end.rated_at)):
        line[_TERMS + column] = term
    end.rating, end.rd, end.volatility = change.rating_after, change.rd_after, change.volatility_after
    end.matches, end.rated_at = change.number, at


def _compile() -> Callable[..., None]:
    for module in _FORMULAS:
        for _, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__:
                register_jitable(forceinline=True, **_LEAN)(function)
    # numba's cache notices a change to this file or to a closure, but not to the functions that it calls.
    sources = "".join(map(inspect.getsource, (*_FORMULAS, records)))
    version = hashlib.sha256(f"{sources}{LINE}".encode()).hexdigest()

    def play(
        matches: Array,
        rated: Array,
        bounds: Array,
        seats: Array,
        stats: Any,
        adjusted: Array,
        rules: Rules,
        ends: Array,
        seated: Any,
        forecasts: Array,
        terms: Array,
    ) -> None:
        version  # noqa: B018
        for n in rated:
            match, first, size = matches[n], bounds[n], bounds[n + 1] - bounds[n]
            for i in range(size):
                seat = seats[first + i]
                _take_seat(seated[i], seat, ends[seat.player], match.at, adjusted[first + i], rules)
            lobby = match_rating.size_up(seated[:size], stats[first : first + size], match.fair_stats)
            for column, figure in enumerate(match_rating.forecast(lobby.side_1, lobby.side_2, rules)):
                forecasts[n, column] = figure
            for i in range(size):
                change = match_rating.rate_seat(seated[i], stats[first + i], lobby, match.winner, rules)
                _enter(change, match.at, terms[first + i], ends[seats[first + i].player])

    try:
        return numba.njit(play, cache=True, **_LEAN)
    except RuntimeError:
        # numba can write neither beside this file nor in the user's home, so each process compiles anew.
        return numba.njit(play, **_LEAN)


_play = _compile()
