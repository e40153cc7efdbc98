from collections.abc import Sequence
from math import fsum, sqrt


def clamp(value: float, low: float, high: float) -> float:
    return max(low, min(high, value))


def mean(values: Sequence[float]) -> float:
    # fsum is exact, so no result depends on the order in which players were listed.
    return fsum(values) / len(values)


def root_mean_square(values: Sequence[float]) -> float:
    return sqrt(mean([value * value for value in values]))
