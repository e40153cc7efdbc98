"""Warnings for when the last month is unlike the half year before it. A small sample raises none."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from math import sqrt

from matchmaking.core.backtest import Trial, gap_figures
from matchmaking.core.fairness import ENOUGH, record_of, with_favourites

RECENT, USUAL = timedelta(days=30), timedelta(days=210)
DRIFT_MARGIN = 10.0
# The check is made again and again, so it asks for more than the usual two.
STANDARD_ERRORS = 3.0


def unusual_matches(trials: Sequence[Trial], now: datetime) -> Iterator[tuple[str, str]]:
    """The page that shows each, and what to say."""
    recent = [trial for trial in trials if now - RECENT <= trial.played_at <= now]
    earlier = [trial for trial in trials if now - USUAL <= trial.played_at < now - RECENT]
    gap, usual_gap = gap_figures(recent).played, gap_figures(earlier).played
    if gap and usual_gap and min(gap.n, usual_gap.n) >= ENOUGH and gap.low > usual_gap.high:
        yield (
            "backtest",
            f"The mean gap was {gap.value:.0f} in the last 30 days, against a usual {usual_gap.value:.0f}.",
        )

    new, old = (record_of("", with_favourites(t.prediction for t in period)) for period in (recent, earlier))
    if new and old and min(new.actual.n, old.actual.n) >= ENOUGH:
        shift = (new.actual.value - new.expected) - (old.actual.value - old.expected)
        if abs(shift) > STANDARD_ERRORS * sqrt(0.25 / new.actual.n + 0.25 / old.actual.n):
            record = f"Favourites won {new.actual.value:.0%} in the last 30 days, not {new.expected:.0%}"
            yield "calibration", f"{record}. That is unlike the months before."


def unusual_drift(days: Sequence[tuple[date, int, float]], today: date) -> Iterator[tuple[str, str]]:
    """From each day's number of active players and their mean rating."""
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
