"""Time away makes a rating less certain."""

from datetime import datetime, timedelta
from math import sqrt

from ratings.core.records import Standing
from ratings.core.rules import Rules

WEEK = timedelta(weeks=1)


def grown_rd(rd: float, weeks: float, rules: Rules) -> float:
    return min(
        rules.max_rd, sqrt(rd * rd + rules.weekly_rd_growth * rules.weekly_rd_growth * max(0.0, weeks))
    )


def rd_at(standing: Standing, moment: datetime, rules: Rules) -> float:
    """Growth always starts from the last match, so it cannot be applied twice."""
    if standing.rated_at is None:
        return standing.rd
    return grown_rd(standing.rd, (moment - standing.rated_at) / WEEK, rules)
