"""Finds the constants that minimise log loss, for any model that gives win chances.

A constant is measured in spreads from its default, and u spreads cost u² / 2 on top of the summed log
loss. That is a Gaussian prior: a long history outweighs it and a short one cannot. Each round nudges every
constant to see how each match's log odds move, then takes the Gauss-Newton step, so few rounds are needed.

The constants are for the matches to come, so a recent match counts for more than an early one.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ratings.core.parameters import Tunable
from ratings.core.records import Winner
from ratings.core.scoring import LEAST_CHANCE

Array = NDArray[np.float64]
Constants = dict[str, float]
# For some sets of constants, side 1's chances: a row per match and a column per set.
Model = Callable[[list[Constants]], Array]
Progress = Callable[[int, int], None]

ROUNDS = 10
NUDGE = 0.01
LONGEST_STEP = 1.5
STEP_SHARES = (1.0, 0.4, 0.1)
HALF_LIFE = 0.5  # the share of the history over which a match's weight halves
SMALLEST_GAIN = 0.05  # in summed log loss, where a gain under 1 is already noise


def best_constants(
    model: Model, tunables: Sequence[Tunable], winners: Sequence[int], progress: Progress | None = None
) -> Constants:
    search = _Search(model, tunables, winners)
    point = np.zeros(len(tunables))
    for done in range(ROUNDS):
        if progress:
            progress(done, ROUNDS)
        point, gain = search.improve(point)
        if gain < SMALLEST_GAIN:
            break
    if progress:
        progress(ROUNDS, ROUNDS)
    return search.constants(point)


def _recency_weights(matches: int) -> Array:
    """The weights average 1, which leaves the pull of the defaults as it is."""
    weights = 0.5 ** (np.arange(matches)[::-1] / matches / HALF_LIFE)
    return weights * matches / weights.sum()


class _Search:
    def __init__(self, model: Model, tunables: Sequence[Tunable], winners: Sequence[int]) -> None:
        self._model, self._tunables = model, tunables
        self._decided = np.array([winner != Winner.DRAW for winner in winners], dtype=bool)
        self._side_1_won = np.array([winner == Winner.SIDE_1 for winner in winners])[self._decided]
        self._weights = _recency_weights(len(winners))[self._decided]
        self._lows = np.array([t.spreads_to(t.low) for t in tunables])
        self._highs = np.array([t.spreads_to(t.high) for t in tunables])

    def constants(self, point: Array) -> Constants:
        return {t.name: t.value_at(u) for t, u in zip(self._tunables, point.tolist(), strict=True)}

    def improve(self, point: Array) -> tuple[Array, float]:
        """A better point and how much better it is, or the same point."""
        nudges = np.where(point + NUDGE > self._highs, -NUDGE, NUDGE)
        odds = self._log_odds([point, *(point + np.diag(nudges))])
        here, slopes = odds[:, 0], (odds[:, 1:] - odds[:, :1]) / nudges
        step = self._step(point, here, slopes)
        for share in STEP_SHARES:
            there = np.clip(point + share * step, self._lows, self._highs)
            gain = self._cost(point, here) - self._cost(there, self._log_odds([there])[:, 0])
            if gain > 0:
                return there, gain
        return point, 0.0

    def _step(self, point: Array, odds: Array, slopes: Array) -> Array:
        chances = 1 / (1 + np.exp(-odds))
        gradient = slopes.T @ (self._weights * (chances - 1)) + point
        curvature = (slopes.T * (self._weights * chances * (1 - chances))) @ slopes + np.eye(len(point))
        # A constant that presses against its bound stays there, and the others must not count on it moving.
        free = ~np.where(gradient > 0, point <= self._lows, point >= self._highs)
        step = np.zeros_like(point)
        step[free] = np.linalg.solve(curvature[np.ix_(free, free)], -gradient[free])
        return step / max(1.0, np.abs(step).max(initial=0.0) / LONGEST_STEP)

    def _log_odds(self, points: list[Array]) -> Array:
        """Gives the log odds of the side that won, in each match that had a winner."""
        chances = self._model([self.constants(point) for point in points])[self._decided]
        chances = np.clip(chances, LEAST_CHANCE, 1 - LEAST_CHANCE)
        return np.where(self._side_1_won, 1, -1)[:, None] * np.log(chances / (1 - chances))

    def _cost(self, point: Array, odds: Array) -> float:
        return float(self._weights @ np.logaddexp(0, -odds) + point @ point / 2)
