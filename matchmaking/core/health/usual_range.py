"""Warnings for when the last month is unlike the half year before it. A small sample raises none."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from math import sqrt

from matchmaking.core.health.backtest import gap_figures
from matchmaking.core.health.fairness import Record, record_of
from matchmaking.core.health.sum_tables import SumTable, total
from ratings.core.scoring import ENOUGH, Estimate

RECENT, USUAL = timedelta(days=30), timedelta(days=210)
DRIFT_MARGIN = 10.0
# The check is made again and again, so it asks for more than the usual two.
STANDARD_ERRORS = 3.0

# A day, with its gaps and its favourites' bands.
DaySums = tuple[date, SumTable, SumTable]


def unusual_matches(days: Sequence[DaySums], today: date) -> Iterator[tuple[str, str]]:
    """The page that shows each, and what to say."""
    recent = [sums for sums in days if today - RECENT <= sums[0] <= today]
    earlier = [sums for sums in days if today - USUAL <= sums[0] < today - RECENT]
    gap, usual_gap = _mean_gap(recent), _mean_gap(earlier)
    if gap and usual_gap and min(gap.n, usual_gap.n) >= ENOUGH and gap.low > usual_gap.high:
        yield (
            "backtest",
            f"The mean gap was {gap.value:.0f} in the last 30 days, against a usual {usual_gap.value:.0f}.",
        )

    new, old = _favourites(recent), _favourites(earlier)
    if new and old and min(new.actual.n, old.actual.n) >= ENOUGH:
        shift = (new.actual.value - new.expected) - (old.actual.value - old.expected)
        if abs(shift) > STANDARD_ERRORS * sqrt(0.25 / new.actual.n + 0.25 / old.actual.n):
            record = f"Favourites won {new.actual.value:.0%} in the last 30 days, not {new.expected:.0%}"
            yield "calibration", f"{record}. That is unlike the months before."


def unusual_drift(days: Sequence[tuple[date, int, float]], today: date) -> Iterator[tuple[str, str]]:
    """Takes each day's number of active players and their mean rating."""
    solid = {day: rating for day, players, rating in days if players >= ENOUGH}
    usual = [rating for day, rating in solid.items() if today - USUAL <= day < today - RECENT]
    latest = max((day for day in solid if day >= today - RECENT), default=None)
    if (
        latest
        and len(usual) >= RECENT.days
        and not min(usual) - DRIFT_MARGIN <= solid[latest] <= max(usual) + DRIFT_MARGIN
    ):
        yield (
            "drift",
            f"The mean rating, {solid[latest]:.0f}, is past its usual {min(usual):.0f} to {max(usual):.0f}.",
        )


def _mean_gap(days: Sequence[DaySums]) -> Estimate | None:
    return gap_figures(row for _, gaps, _ in days for row in gaps.values()).played


def _favourites(days: Sequence[DaySums]) -> Record | None:
    summed = total(row for _, _, bands in days for row in bands.values())
    return record_of("Favourites", summed) if summed else None
