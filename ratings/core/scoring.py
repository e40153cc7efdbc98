"""How good predictions were, each figure with a 95% interval. Draws are not scored."""

from collections.abc import Sequence
from math import fsum, inf, log, sqrt
from statistics import NormalDist
from typing import NamedTuple

from ratings.core.numbers import clamp, mean
from ratings.core.records import Winner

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


def log_loss(predictions: Sequence[Prediction]) -> Estimate | None:
    return mean_estimate(_log_losses(predictions), 0.0, WORST_LOG_LOSS)


def brier(predictions: Sequence[Prediction]) -> Estimate | None:
    return mean_estimate([(1 - chance) ** 2 for chance in _winners_chances(predictions)], 0.0, 1.0)


def accuracy(predictions: Sequence[Prediction]) -> Estimate | None:
    """The share of winners picked. An even chance counts half."""
    hits = [0.5 if chance == 0.5 else float(chance > 0.5) for chance in _winners_chances(predictions)]
    return share_estimate(mean(hits), len(hits)) if hits else None


def share_estimate(share: float, n: int) -> Estimate:
    """Wilson's interval for a share of `n` trials."""
    middle = (n * share + _Z**2 / 2) / (n + _Z**2)
    reach = _Z * sqrt(n * share * (1 - share) + _Z**2 / 4) / (n + _Z**2)
    return Estimate(share, clamp(middle - reach, 0.0, share), clamp(middle + reach, share, 1.0), n)


def log_loss_difference(a: Sequence[Prediction], b: Sequence[Prediction]) -> Estimate | None:
    """The log loss of `a` less that of `b`, so below 0 `a` is better. Pairing cancels shared luck."""
    if [p.winner for p in a] != [p.winner for p in b]:
        raise ValueError("Only predictions of the same matches can be compared.")
    differences = [x - y for x, y in zip(_log_losses(a), _log_losses(b), strict=True)]
    return mean_estimate(differences, -WORST_LOG_LOSS, WORST_LOG_LOSS)


# Each measure's name, its function, and what a coin flip scores.
MEASURES = (("Accuracy", accuracy, 0.5), ("Log loss", log_loss, log(2)), ("Brier score", brier, 0.25))


def _winners_chances(predictions: Sequence[Prediction]) -> list[float]:
    decided = (p for p in predictions if p.winner != Winner.DRAW)
    return [p.chance if p.winner == Winner.SIDE_1 else 1 - p.chance for p in decided]


def _log_losses(predictions: Sequence[Prediction]) -> list[float]:
    return [-log(max(chance, LEAST_CHANCE)) for chance in _winners_chances(predictions)]


def mean_estimate(values: Sequence[float], least: float, most: float = inf) -> Estimate | None:
    """Student's interval, kept within what is possible. One value says nothing about the spread."""
    if not values:
        return None
    value, n = mean(values), len(values)
    reach = inf
    if n > 1:
        reach = _student_t(n - 1) * sqrt(fsum((v - value) ** 2 for v in values) / (n - 1) / n)
    return Estimate(value, max(least, value - reach), min(most, value + reach), n)


def _student_t(freedom: int) -> float:
    if freedom <= len(_SMALL_T):
        return _SMALL_T[freedom - 1]
    first = (_Z**3 + _Z) / 4
    second = (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96
    third = (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384
    return _Z + first / freedom + second / freedom**2 + third / freedom**3
