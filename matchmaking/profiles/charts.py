from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.urls import reverse
from django.utils import timezone

from elefrac_admin.web.charts import Chart, band, chart, line, thinned
from ratings.models import PlayerRating
from ratings.players.history import AdjustmentLine, MatchLine


class Point(NamedTuple):
    at: datetime
    rating: float
    rd: float
    match: int | None


def rating_chart(points: Sequence[Point]) -> Chart:
    points = thinned(points)
    times = [timezone.localtime(point.at).replace(tzinfo=None) for point in points]
    lows, highs = ([round(point.rating + sign * point.rd, 1) for point in points] for sign in (-1, 1))
    # charts.js goes to the address that a clicked point holds.
    matches = reverse("matches")
    addresses = [f"{matches}{point.match}/" if point.match else "" for point in points]
    traces = [
        *band("Within one RD", times, lows, highs),
        line("Rating", times, [round(point.rating, 1) for point in points], customdata=addresses),
    ]
    return chart("Rating over time, with a band of one RD either side", traces)


def trajectory(ledger: list[Any], current: PlayerRating) -> list[Point]:
    """Gives the start, then each line. An RD that grew during a break shows as it was on returning."""
    points: list[Point] = []
    rd = next((entry.rd_before for entry in ledger if isinstance(entry, MatchLine)), current.rd)
    for entry in ledger:
        if isinstance(entry, AdjustmentLine):
            points += [
                Point(entry.played_at, rating, rd, None)
                for rating in (entry.rating_before, entry.rating_after)
            ]
            continue
        if not points or (entry.played_at - points[-1].at).days >= 7:
            points.append(Point(entry.played_at, entry.rating_before, entry.rd_before, entry.match))
        rd = entry.rd_after
        points.append(Point(entry.played_at, entry.rating_after, rd, entry.match))
    return points
