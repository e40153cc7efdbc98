from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from elefrac_admin.web.charts import AMBER, FAINT_WASH, TEAL, Chart, band, chart, guide, line, thinned
from ratings.core.days import DAY
from ratings.core.drift import DaySummary


def drift_chart(snapshots: Sequence[DaySummary], centre: float) -> Chart:
    days, mean, p10, p25, median, p75, p90 = _series(
        snapshots, "mean_rating", "p10", "p25", "median", "p75", "p90"
    )
    traces = [
        *band("10th to 90th percentile", days, p10, p90, FAINT_WASH),
        *band("25th to 75th", days, p25, p75),
        line("Median", days, median, colour=TEAL, dash="dot"),
        line("Mean", days, mean),
    ]
    return chart("Mean and percentiles of active players' ratings", traces, shapes=[guide(centre)])


def rd_chart(snapshots: Sequence[DaySummary]) -> Chart:
    return chart("Mean RD of active players", [line("Mean RD", *_series(snapshots, "mean_rd"))])


def provisional_chart(snapshots: Sequence[DaySummary]) -> Chart:
    traces = [line("Provisional", *_series(snapshots, "provisional_share"), colour=AMBER)]
    return chart(
        "Share of active players who are provisional",
        traces,
        yaxis={"tickformat": ".0%", "rangemode": "tozero"},
    )


def active_chart(snapshots: Sequence[DaySummary]) -> Chart:
    traces = [line("Active players", *_series(snapshots, "players"), colour=TEAL)]
    return chart("Number of active players", traces, yaxis_rangemode="tozero")


def _series(snapshots: Sequence[DaySummary], *fields: str) -> list[Sequence[Any]]:
    """The days, then each field. A spell with nobody active breaks the lines instead of being bridged."""
    resumes = [later.day for earlier, later in pairwise(snapshots) if later.day - earlier.day > DAY]
    rows: dict[Any, list[Any]] = {day - DAY: [None] * len(fields) for day in resumes}
    rows |= {s.day: [round(getattr(s, field), 3) for field in fields] for s in thinned(snapshots)}
    days = sorted(rows)
    # Each day is sent a dozen times, so it is turned into text once.
    return [list(map(str, days)), *([rows[day][position] for day in days] for position in range(len(fields)))]
