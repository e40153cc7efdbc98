"""What a constant of a rule set means, the range in which it is safe, and how a fit may move it."""

from math import exp, inf, log
from typing import NamedTuple

from ratings.core.numbers import clamp


class Parameter(NamedTuple):
    """A switch has no range."""

    meaning: str
    low: float | None = None
    high: float | None = None


class Tunable(NamedTuple):
    """A constant to fit. A spread is a factor of e^spread, or an amount if the constant is `additive`."""

    name: str
    default: float
    spread: float
    low: float
    high: float
    additive: bool = False

    def value_at(self, spreads: float) -> float:
        move = spreads * self.spread
        return clamp(self.default + move if self.additive else self.default * exp(move), self.low, self.high)

    def spreads_to(self, value: float) -> float:
        if self.additive:
            return (value - self.default) / self.spread
        return log(value / self.default) / self.spread if value > 0 else -inf


SHARED_PARAMETERS = {
    "provisional_matches": Parameter(
        "How many rated matches a player needs before they are no longer provisional.", 0, 1000
    ),
    "exiles_weight": Parameter("The share of impact that comes from exiles.", 0, 2),
    "assists_weight": Parameter("The share of impact that comes from assists.", 0, 2),
    "survival_weight": Parameter("The share of impact that comes from not being exiled.", 0, 2),
    "damage_weight": Parameter("The share of impact that comes from damage.", 0, 2),
    "max_survival": Parameter("The highest survival score, where 1 is the match's average.", 0, 2),
}
