import html
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import cycle
from typing import Any

import numpy as np

from elefrac_admin.web.charts import (
    AMBER,
    GREY,
    TEAL,
    VIOLET,
    Chart,
    Trace,
    chart,
    guide,
    line,
    scatter,
    thinned,
)
from matchmaking.core.health.backtest import GapFigures
from matchmaking.core.health.fairness import Record
from ratings.core.scoring import ENOUGH, Estimate

# Below this, an interval is wider than any chart.
LEAST_FOR_A_BAR = 5
_SOURCE_SHAPES = [
    "circle",
    "square",
    "diamond",
    "cross",
    "x",
    "star",
    "triangle-up",
    "triangle-down",
    "pentagon",
    "hourglass",
]
_SHAPES_ON_A_LINE = 8


def gap_by_size(sizes: Mapping[int, GapFigures]) -> Chart:
    players = {"title": "Players", "dtick": 2}
    return chart("Mean gap by lobby size", _gaps(sizes), xaxis=players, yaxis_rangemode="tozero")


def gap_by_week(weeks: Mapping[date, GapFigures]) -> Chart:
    return chart("Mean gap by week", _gaps(weeks), yaxis_rangemode="tozero")


def calibration(bands: Sequence[Record]) -> Chart:
    traces = [
        line("A perfect forecast", [0.5, 1], [0.5, 1], colour=GREY, dash="dash"),
        _points("Favourites' wins", {band.expected: band.actual for band in bands}),
    ]
    percent = {"tickformat": ".0%"}
    return chart(
        "Predicted against actual wins",
        traces,
        hovermode="closest",
        xaxis=percent | {"title": "Predicted"},
        yaxis=percent | {"title": "Won"},
    )


def over_time(label: str, months: Mapping[date, Estimate | None], coin_flip: float) -> Chart:
    return chart(f"{label} by month", [_points(label, months)], shapes=[guide(coin_flip)])


def favoured(records: Sequence[Record]) -> Chart:
    """Plotly reads labels as markup, and a class's name is anyone's text."""
    excess = {
        html.escape(label, quote=False): Estimate(won - expected, low - expected, high - expected, n)
        for label, expected, (won, low, high, n) in records
    }
    return chart(
        "Wins above expectation, by kind of side",
        [_points("Above expectation", excess)],
        shapes=[guide(0)],
        xaxis_type="category",
        yaxis_tickformat="+.0%",
    )


def advantages(worths: Mapping[str, Estimate]) -> Chart:
    """Plotly reads labels as markup, and a mode's name is anyone's text."""
    points = _points("Points", {html.escape(label, quote=False): worth for label, worth in worths.items()})
    return chart(
        "Points that a side gains or loses",
        [points],
        shapes=[guide(0)],
        xaxis={"type": "category", "range": [-0.5, len(worths) - 0.5]},
        yaxis={"rangemode": "tozero", "title": "Points gained"},
    )


def drift_sources(days: Mapping[date, Mapping[str, float]], sources: Sequence[str], unit: str) -> Chart:
    """Takes each day's amounts by source, oldest first. The last line is the sum of the others."""
    shown, traces = thinned([day.isoformat() for day in days]), []
    styles = zip(cycle(_SOURCE_SHAPES), cycle([VIOLET, TEAL, AMBER, GREY]))
    for source, (shape, colour) in zip(sources, styles, strict=False):
        running = np.cumsum([amounts.get(source, 0.0) for amounts in days.values()]).round(2)
        if running.any():
            marker = {"symbol": shape, "size": 10, "maxdisplayed": _SHAPES_ON_A_LINE}
            style: dict[str, Any] = {"mode": "lines+markers", "marker": marker, "line_shape": "hv"}
            traces.append(line(source, shown, thinned(running.tolist()), colour=colour, **style))
    whole = np.cumsum([sum(amounts.values(), 0.0) for amounts in days.values()]).round(2).tolist()
    traces.append(
        line("In all", shown, thinned(whole), colour=GREY, dash="dot", line_shape="hv", line_width=4)
    )
    return chart(f"Running change in {unit} from each source", traces, shapes=[guide(0)])


def _gaps(figures: Mapping[Any, GapFigures]) -> list[Trace]:
    return [
        _points("As played", {key: gaps.played for key, gaps in figures.items()}, AMBER, "square"),
        _points("Balanced", {key: gaps.balanced for key, gaps in figures.items()}),
    ]


def _points(
    name: str, estimates: Mapping[Any, Estimate | None], colour: str = VIOLET, shape: str = "circle"
) -> Trace:
    """Draws each estimate with its 95% interval. A hollow point rests on too few matches to tell."""
    known = [(x, estimate) for x, estimate in estimates.items() if estimate]
    above = [abs(e.high - e.value) if e.n >= LEAST_FOR_A_BAR else None for _, e in known]
    below = [abs(e.low - e.value) if e.n >= LEAST_FOR_A_BAR else None for _, e in known]
    return scatter(
        name,
        [x for x, _ in known],
        [round(e.value, 4) for _, e in known],
        hovertext=[f"{e.n:,} matches" for _, e in known],
        mode="markers",
        marker={
            "color": colour,
            "size": 7,
            "symbol": [shape if e.n >= ENOUGH else f"{shape}-open" for _, e in known],
        },
        error_y={"array": above, "arrayminus": below, "color": colour, "thickness": 1, "width": 0},
    )
