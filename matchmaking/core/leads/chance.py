"""How easily chance alone explains a count."""

from dataclasses import dataclass
from math import exp, lgamma, log, log1p

from ratings.core.ledger import Array

# Honest players differ, so a habit is tested against a multiple of everyone else's rate.
TOLERANCE = 2.0
SURPLUS_HALF_TRUST = 20


def at_least(hits: int, trials: int, chance: float) -> float:
    """The binomial upper tail, summed from logarithms so that long histories cannot overflow."""
    if hits <= 0 or chance >= 1:
        return 1.0
    if chance <= 0:
        return 0.0
    hit, miss, orders = log(chance), log1p(-chance), lgamma(trials + 1)
    tail = 0.0
    for count in range(hits, trials + 1):
        term = exp(
            orders - lgamma(count + 1) - lgamma(trials - count + 1) + count * hit + (trials - count) * miss
        )
        tail += term
        if count > trials * chance and term <= tail * 1e-17:  # The rest only shrink.
            break
    return min(1.0, tail)


def both(p_1: float, p_2: float) -> float:
    """Fisher's combination of two independent p-values."""
    product = p_1 * p_2
    return product * (1 - log(product)) if product else 0.0


@dataclass(slots=True)
class Tally:
    """Events that each had a forecast chance."""

    hits: int = 0
    trials: int = 0
    expected: float = 0.0

    @classmethod
    def of(cls, hits: Array, chances: Array) -> "Tally":
        return cls(int(hits.sum()), len(hits), float(chances.sum()))

    def misses(self) -> "Tally":
        return Tally(self.trials - self.hits, self.trials, self.trials - self.expected)

    def surplus_without(self, part: "Tally") -> float:
        """Hits above the forecast for each other trial, drawn towards none while there are few."""
        surplus = (self.hits - self.expected) - (part.hits - part.expected)
        return surplus / (self.trials - part.trials + SURPLUS_HALF_TRUST)

    def allowing(self, edge: float) -> "Tally":
        """Raises each chance by `edge`. An allowance never counts against a player."""
        return Tally(self.hits, self.trials, self.expected + self.trials * max(edge, 0.0))

    @property
    def p_value(self) -> float:
        # From one above the mean, unequal chances have a thinner tail than their average has, so three
        # sums are enough and the error is on the player's side.
        if self.hits < self.expected + 1:
            return 1.0
        return at_least(self.hits, self.trials, self.expected / self.trials)


@dataclass(slots=True)
class Habit:
    """How often something happened, out of the times that it could have."""

    hits: int = 0
    trials: int = 0

    def rate_without(self, part: "Habit") -> float:
        """Smoothed, so that a short or spotless record does not make a first slip impossible."""
        return (self.hits - part.hits + 1) / (self.trials - part.trials + 2)

    def p_value(self, everyone: "Habit") -> float:
        return at_least(self.hits, self.trials, TOLERANCE * everyone.rate_without(self))
