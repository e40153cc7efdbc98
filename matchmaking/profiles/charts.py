from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.urls import reverse
from django.utils import timezone

from elefrac_admin.web.charts import AMBER, GREY, Chart, band, bars, chart, count_chart, line, thinned
from ratings.services.ledger.trends import BIN_WIDTH, RatingBin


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


def distribution_chart(bins: Sequence[RatingBin]) -> Chart:
    centres = [b.low + BIN_WIDTH / 2 for b in bins]
    shared: dict[str, Any] = {"width": BIN_WIDTH * 0.9}
    traces = [
        bars("Established", centres, [b.established for b in bins], **shared),
        bars("Provisional", centres, [b.provisional for b in bins], AMBER, hatch="/", **shared),
        bars("No rated match", centres, [b.unplayed for b in bins], GREY, hatch=".", **shared),
    ]
    return count_chart(
        "Players by rating", traces, barmode="stack", xaxis_title="Rating", yaxis_title="Players"
    )
