from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import Any

from django.utils import timezone

from elefrac_admin.web.charts import AMBER, GREY, TEAL, Chart, band, bars, chart, guide, line, thinned
from ratings.core.drift import DAY
from ratings.models import DailySnapshot
from ratings.services.trends import BIN_WIDTH, RatingBin


def rating_chart(points: Sequence[tuple[datetime, float, float]]) -> Chart:
    """From each moment's rating and RD."""
    points = thinned(points)
    times = [timezone.localtime(at).replace(tzinfo=None) for at, _, _ in points]
    lows, highs = ([round(rating + sign * rd, 1) for _, rating, rd in points] for sign in (-1, 1))
    traces = [
        *band("Within one RD", times, lows, highs),
        line("Rating", times, [round(p[1], 1) for p in points]),
    ]
    return chart("Rating over time, with a band of one RD either side", traces)


def kill_skill_chart(points: Sequence[tuple[datetime, int]]) -> Chart:
    """By kill and not by date: matches are minutes long and days apart, which would draw only steps."""
    shown = thinned(list(enumerate(points, 1)))
    trace = line(
        "Kill skill",
        [number for number, _ in shown],
        [skill for _, (_, skill) in shown],
        colour=TEAL,
        hovertext=[f"{timezone.localtime(at):%d %b %Y, %H:%M}" for _, (at, _) in shown],
    )
    return chart("Kill skill after each kill and death", [trace], xaxis_title="Kills and deaths")


def distribution_chart(bins: Sequence[RatingBin]) -> Chart:
    centres = [b.low + BIN_WIDTH / 2 for b in bins]
    shared: dict[str, Any] = {"width": BIN_WIDTH * 0.9}
    traces = [
        bars("Established", centres, [b.established for b in bins], **shared),
        bars("Provisional", centres, [b.provisional for b in bins], AMBER, hatch="/", **shared),
        bars("No rated match", centres, [b.unplayed for b in bins], GREY, hatch=".", **shared),
    ]
    return chart("Players by rating", traces, barmode="stack", xaxis_title="Rating", yaxis_title="Players")


def drift_chart(snapshots: Sequence[DailySnapshot], centre: float) -> Chart:
    days, mean, p10, p25, median, p75, p90 = _series(
        snapshots, "mean_rating", "p10", "p25", "median", "p75", "p90"
    )
    traces = [
        *band("10th to 90th percentile", days, p10, p90),
        *band("25th to 75th", days, p25, p75),
        line("Median", days, median, colour=TEAL, dash="dot"),
        line("Mean", days, mean),
    ]
    return chart("Mean and percentiles of active players' ratings", traces, shapes=[guide(centre)])


def rd_chart(snapshots: Sequence[DailySnapshot]) -> Chart:
    return chart("Mean RD of active players", [line("Mean RD", *_series(snapshots, "mean_rd"))])


def provisional_chart(snapshots: Sequence[DailySnapshot]) -> Chart:
    traces = [line("Provisional", *_series(snapshots, "provisional_share"), colour=AMBER)]
    return chart(
        "Share of active players who are provisional",
        traces,
        yaxis={"tickformat": ".0%", "rangemode": "tozero"},
    )


def active_chart(snapshots: Sequence[DailySnapshot]) -> Chart:
    traces = [line("Active players", *_series(snapshots, "players"), colour=TEAL)]
    return chart("Number of active players", traces, yaxis_rangemode="tozero")


def _series(snapshots: Sequence[DailySnapshot], *fields: str) -> list[Sequence[Any]]:
    """The days, then each field. A spell with nobody active breaks the lines instead of being bridged."""
    resumes = [later.day for earlier, later in pairwise(snapshots) if later.day - earlier.day > DAY]
    rows: dict[Any, list[Any]] = {day - DAY: [None] * len(fields) for day in resumes}
    rows |= {s.day: [round(getattr(s, field), 3) for field in fields] for s in thinned(snapshots)}
    days = sorted(rows)
    return [days, *([rows[day][position] for day in days] for position in range(len(fields)))]
