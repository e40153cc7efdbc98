"""Plotly figures in the site's style. static/js/charts.js draws them and applies the theme.

A figure is written as the plain data that Plotly draws. Its graph objects would cost more than the rest
of a page, so only the tests pass figures through them.
"""

import math
import re
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

from more_itertools import take, unique_everseen

# Legible on both the light and the dark background.
VIOLET, TEAL, AMBER, GREY = "#7c6cf0", "#14a39a", "#d98a1f", "#8b90a0"
WASH, FAINT_WASH = "rgba(124, 108, 240, 0.28)", "rgba(124, 108, 240, 0.14)"
MAX_POINTS = 1500
FEW_DAYS = 7
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
# Every other underscore in an option's name leads into a nested one.
_NAMES_WITH_UNDERSCORES = {"error_x", "error_y", "paper_bgcolor", "plot_bgcolor"}

Point = TypeVar("Point")
Trace = dict[str, Any]


class Chart(NamedTuple):
    description: str
    figure: dict[str, Any]


def chart(description: str, traces: Sequence[Trace], **layout: Any) -> Chart:
    style = {
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "hovermode": "x unified",
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "xaxis": {"automargin": True, "showgrid": False},
        "yaxis": {"automargin": True, "zeroline": False},
    }
    if "type" not in _with_options({}, layout).get("xaxis", {}):
        style = _with_options(style, {"xaxis": _marks_for_a_short_time(traces)})
    return Chart(description, {"data": list(traces), "layout": _with_options(style, layout)})


def count_chart(description: str, traces: Sequence[Trace], **layout: Any) -> Chart:
    """Plotly would mark half a match on a short axis."""
    if max((count for trace in traces for count in trace["y"]), default=0) < 5:
        layout["yaxis_dtick"] = 1
    return chart(description, traces, **layout)


def scatter(name: str, x: Sequence[Any], y: Sequence[Any], **options: Any) -> Trace:
    return _with_options({"type": "scatter", "name": name, "x": list(x), "y": list(y)}, options)


def line(
    name: str,
    x: Sequence[Any],
    y: Sequence[Any],
    *,
    colour: str = VIOLET,
    dash: str = "solid",
    **options: Any,
) -> Trace:
    options.setdefault("mode", "lines+markers" if len(x) < 40 else "lines")
    return scatter(name, x, y, line={"color": colour, "width": 2, "dash": dash}, **options)


def band(
    name: str, x: Sequence[Any], low: Sequence[Any], high: Sequence[Any], wash: str = WASH
) -> list[Trace]:
    """Shades between two lines. Each unbroken run is its own shape, or Plotly would fill across the gaps."""
    outline_x: list[Any] = []
    outline_y: list[Any] = []
    for is_gap, run in groupby(zip(x, low, high, strict=True), lambda point: point[1] is None):
        if not is_gap:
            run_x, run_low, run_high = zip(*run, strict=True)
            outline_x += [*run_x, *reversed(run_x), None]
            outline_y += [*run_high, *reversed(run_low), None]
    shared = {"mode": "lines", "line": {"width": 0}, "legendgroup": name}
    return [
        scatter(name, outline_x, outline_y, fill="toself", fillcolor=wash, hoverinfo="skip", **shared),
        scatter(f"{name}: high", x, high, showlegend=False, **shared),
        scatter(f"{name}: low", x, low, showlegend=False, **shared),
    ]


def bars(
    name: str, x: Sequence[Any], y: Sequence[Any], colour: str = VIOLET, hatch: str = "", **options: Any
) -> Trace:
    """The hatch tells series apart without colour."""
    pattern = {"shape": hatch, "fillmode": "overlay", "fgcolor": "white", "fgopacity": 0.4, "size": 6}
    marker = {"color": colour, "pattern": pattern}
    return _with_options({"type": "bar", "name": name, "x": list(x), "y": list(y), "marker": marker}, options)


def guide(y: float) -> dict[str, Any]:
    """A dashed level line, for a chart's `shapes`."""
    across = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": y, "y1": y}
    return across | {"line": {"color": GREY, "width": 1, "dash": "dash"}}


def thinned(points: Sequence[Point]) -> list[Point]:
    """At most about `MAX_POINTS` evenly spaced points, the first and last always among them."""
    step = math.ceil(len(points) / MAX_POINTS) or 1
    return [*points[:-1:step], *points[-1:]]


def _marks_for_a_short_time(traces: Sequence[Trace]) -> dict[str, Any]:
    """Plotly would mark the hours between a few days, and the milliseconds around a single one."""
    every_place = (place for trace in traces for place in trace["x"] if place is not None)
    places = take(FEW_DAYS + 1, unique_everseen(every_place))
    if not 0 < len(places) <= FEW_DAYS:
        return {}
    times = [date.fromisoformat(p) if isinstance(p, str) and _DAY.fullmatch(p) else p for p in places]
    if all(type(time) is date for time in times) and max(times) - min(times) < timedelta(FEW_DAYS):
        written = "%-d %b %Y"
    elif len(times) == 1 and isinstance(times[0], datetime):
        written = "%-d %b %Y, %H:%M"
    else:
        return {}
    marks = [time.isoformat() for time in sorted(times)]
    return {"tickvals": marks, "tickformat": written if len(marks) == 1 else "%-d %b", "hoverformat": written}


def _with_options(base: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """Merges as Plotly's `update` does: `xaxis_title="Day"` is short for `xaxis.title.text`."""
    merged = dict(base)
    for name, value in options.items():
        if "_" in name and name not in _NAMES_WITH_UNDERSCORES:
            name, inner = name.split("_", 1)
            value = {inner: value}
        elif name == "title" and isinstance(value, str):
            value = {"text": value}
        merged[name] = _with_options(merged.get(name, {}), value) if isinstance(value, dict) else value
    return merged
