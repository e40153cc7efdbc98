from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

from django.urls import reverse
from django.utils import timezone

from elefrac_admin.web.charts import Chart, band, chart, line, thinned
from ratings.core.days import Played, is_undated
from ratings.ledger.tables import played_day
from ratings.models import PlayerRating
from ratings.players.history import AdjustmentLine, MatchLine


class Point(NamedTuple):
    played: Played
    matches_so_far: int
    rating: float
    rd: float
    match: int | None


def is_by_match(points: Sequence[Point]) -> bool:
    """Undated matches have no place on an axis of time."""
    return any(is_undated(point.played.at) for point in points)


def rating_chart(points: Sequence[Point]) -> Chart:
    by_match, points = is_by_match(points), thinned(points)
    places = [point.matches_so_far for point in points] if by_match else _on_the_time_axis(points)
    lows, highs = ([round(point.rating + sign * point.rd, 1) for point in points] for sign in (-1, 1))
    # charts.js goes to the address that a clicked point holds.
    matches = reverse("matches")
    addresses = [f"{matches}{point.match}/" if point.match else "" for point in points]
    days: dict[str, Any] = {"hovertext": [played_day(point.played) for point in points]} if by_match else {}
    traces = [
        *band("Within one RD", places, lows, highs),
        line("Rating", places, [round(point.rating, 1) for point in points], customdata=addresses, **days),
    ]
    if not by_match:
        return chart("Rating over time, with a band of one RD either side", traces)
    # Plotly would mark half a match on a short axis.
    axis = {"title": "Rated matches"} | ({"dtick": 1} if len(points) < 10 else {})
    return chart("Rating match by match, with a band of one RD either side", traces, xaxis=axis)


def _on_the_time_axis(points: Sequence[Point]) -> Sequence[date]:
    zone = timezone.get_current_timezone()
    return [point.played.on or timezone.make_naive(point.played.at, zone) for point in points]


def trajectory(ledger: list[Any], current: PlayerRating) -> list[Point]:
    """Gives the start, then each line. An RD that grew during a break shows as it was on returning."""
    points: list[Point] = []
    rd = next((entry.rd_before for entry in ledger if isinstance(entry, MatchLine)), current.rd)
    for entry in ledger:
        if isinstance(entry, AdjustmentLine):
            points += [
                Point(entry.played, int(entry.number), rating, rd, None)
                for rating in (entry.rating_before, entry.rating_after)
            ]
            continue
        if not points or (entry.played.at - points[-1].played.at).days >= 7:
            points.append(
                Point(entry.played, entry.number - 1, entry.rating_before, entry.rd_before, entry.match)
            )
        rd = entry.rd_after
        points.append(Point(entry.played, entry.number, entry.rating_after, rd, entry.match))
    return points
