from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.utils import timezone

from elefrac_admin.web.charts import AMBER, GREY, Chart, band, bars, chart, line, thinned
from ratings.services.ledger.trends import BIN_WIDTH, RatingBin


def rating_chart(points: Sequence[tuple[datetime, float, float]]) -> Chart:
    """It takes each moment's rating and RD."""
    points = thinned(points)
    times = [timezone.localtime(at).replace(tzinfo=None) for at, _, _ in points]
    lows, highs = ([round(rating + sign * rd, 1) for _, rating, rd in points] for sign in (-1, 1))
    traces = [
        *band("Within one RD", times, lows, highs),
        line("Rating", times, [round(p[1], 1) for p in points]),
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
    return chart("Players by rating", traces, barmode="stack", xaxis_title="Rating", yaxis_title="Players")
