"""How good predictions were, each figure with a 95% interval. Draws are not scored."""

from collections.abc import Callable, Sequence
from math import fsum, inf, log, sqrt
from statistics import NormalDist
from typing import NamedTuple

from ratings.core.numbers import clamp
from ratings.core.records import Winner

# With fewer matches, an interval is so wide that it would only mislead.
ENOUGH = 30
# One wrong certainty would otherwise make the mean infinite.
LEAST_CHANCE = 1e-15
WORST_LOG_LOSS = -log(LEAST_CHANCE)

_Z = NormalDist().inv_cdf(0.975)
# Student's t at 97.5%, for 1 to 4 degrees of freedom. Beyond them, a series is within 0.01.
_SMALL_T = (12.706, 4.303, 3.182, 2.776)


class Prediction(NamedTuple):
    """The chance that side 1 was given, and who won."""

    chance: float
    winner: int


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    n: int


class Sums(NamedTuple):
    """All that a mean and its interval need. Those of two samples add up, term by term."""

    n: int = 0
    total: float = 0.0
    squares: float = 0.0

    @classmethod
    def of(cls, values: Sequence[float]) -> "Sums":
        return cls(len(values), fsum(values), fsum([value * value for value in values]))

    @property
    def variance(self) -> float:
        # Rounding can take that of equal values just below zero.
        return max(0.0, self.squares - self.total**2 / self.n) / (self.n - 1)

    def mean(self, least: float, most: float = inf) -> Estimate | None:
        """Student's interval, kept within what is possible. One value says nothing about the spread."""
        if not self.n:
            return None
        value = self.total / self.n
        reach = _student_t(self.n - 1) * sqrt(self.variance / self.n) if self.n > 1 else inf
        return Estimate(value, max(least, value - reach), min(most, value + reach), self.n)

    def share(self) -> Estimate | None:
        return share_estimate(self.total / self.n, self.n) if self.n else None


class Measure(NamedTuple):
    """Call it with predictions, or keep their `sums` and `estimate` from those later."""

    label: str
    # Of one match, from the chance that its winner was given.
    score: Callable[[float], float]
    estimate: Callable[[Sums], Estimate | None]

    def __call__(self, predictions: Sequence[Prediction]) -> Estimate | None:
        return self.estimate(self.sums(predictions))

    @property
    def coin_flip(self) -> float:
        return self.score(0.5)

    def scores(self, predictions: Sequence[Prediction]) -> list[float]:
        score, draw, side_1 = self.score, Winner.DRAW, Winner.SIDE_1  # Looking these up took half the time.
        return [score(chance if won == side_1 else 1 - chance) for chance, won in predictions if won != draw]

    def sums(self, predictions: Sequence[Prediction]) -> Sums:
        return Sums.of(self.scores(predictions))


# The share of winners picked. An even chance counts half.
accuracy = Measure("Accuracy", lambda chance: 0.5 if chance == 0.5 else float(chance > 0.5), Sums.share)
log_loss = Measure(
    "Log loss", lambda chance: -log(max(chance, LEAST_CHANCE)), lambda sums: sums.mean(0.0, WORST_LOG_LOSS)
)
brier = Measure("Brier score", lambda chance: (1 - chance) ** 2, lambda sums: sums.mean(0.0, 1.0))
MEASURES = (accuracy, log_loss, brier)


def share_estimate(share: float, n: int) -> Estimate:
    """Wilson's interval for a share of `n` trials."""
    middle = (n * share + _Z**2 / 2) / (n + _Z**2)
    reach = _Z * sqrt(n * share * (1 - share) + _Z**2 / 4) / (n + _Z**2)
    return Estimate(share, clamp(middle - reach, 0.0, share), clamp(middle + reach, share, 1.0), n)


def log_loss_difference(a: Sequence[Prediction], b: Sequence[Prediction]) -> Estimate | None:
    """The log loss of `a` less that of `b`, so below 0 `a` is better. Pairing cancels shared luck."""
    if [p.winner for p in a] != [p.winner for p in b]:
        raise ValueError("Only predictions of the same matches can be compared.")
    differences = [x - y for x, y in zip(log_loss.scores(a), log_loss.scores(b), strict=True)]
    return Sums.of(differences).mean(-WORST_LOG_LOSS, WORST_LOG_LOSS)


def _student_t(freedom: int) -> float:
    if freedom <= len(_SMALL_T):
        return _SMALL_T[freedom - 1]
    first = (_Z**3 + _Z) / 4
    second = (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96
    third = (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384
    return _Z + first / freedom + second / freedom**2 + third / freedom**3
