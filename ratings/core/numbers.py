from collections.abc import Sequence
from math import fsum

# A running sum, and what rounding has dropped from it.
Total = tuple[float, float]
ZERO = (0.0, 0.0)


def clamp(value: float, low: float, high: float) -> float:
    return max(low, min(high, value))


def mean(values: Sequence[float]) -> float:
    # fsum is exact, so no result depends on the order in which players were listed.
    return fsum(values) / len(values)


def plus(total: Total, value: float) -> Total:
    """Knuth's two-sum. It does for compiled code what `fsum` does: the order of the values cannot matter."""
    rounded = total[0] + value
    taken = rounded - total[0]
    return rounded, total[1] + ((total[0] - (rounded - taken)) + (value - taken))


def sum_of(total: Total) -> float:
    return total[0] + total[1]


def mean_of(total: Total, count: int) -> float:
    return sum_of(total) / count
