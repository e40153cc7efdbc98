"""Plotly figures in the site's style. static/js/charts.js draws them and applies the theme."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import plotly.graph_objects as go

# Legible on both the light and the dark background.
VIOLET, TEAL, AMBER, GREY = "#7c6cf0", "#14a39a", "#d98a1f", "#8b90a0"
VIOLET_WASH = "rgba(124, 108, 240, 0.22)"
MAX_POINTS = 1500

Point = TypeVar("Point")


class Chart(NamedTuple):
    description: str
    figure: dict[str, Any]


def chart(description: str, traces: Sequence[Any], **layout: Any) -> Chart:
    figure = go.Figure(
        traces,
        layout={
            "template": {},
            "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
            "hovermode": "x unified",
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
            "xaxis": {"automargin": True, "showgrid": False},
            "yaxis": {"automargin": True, "zeroline": False},
        },
    )
    return Chart(description, json.loads(figure.update_layout(**layout).to_json()))


def line(name: str, x: Sequence[Any], y: Sequence[Any], *, colour: str = VIOLET, dash: str = "solid") -> Any:
    mode = "lines+markers" if len(x) < 40 else "lines"
    return go.Scatter(name=name, x=x, y=y, mode=mode, line={"color": colour, "width": 2, "dash": dash})


def band(name: str, x: Sequence[Any], low: Sequence[Any], high: Sequence[Any]) -> list[Any]:
    """Shades between two lines. Each unbroken run is its own shape, or Plotly would fill across the gaps."""
    outline_x: list[Any] = []
    outline_y: list[Any] = []
    run: list[int] = []
    for index in range(len(x) + 1):
        if index < len(x) and low[index] is not None:
            run.append(index)
        elif run:
            outline_x += [x[i] for i in run + run[::-1]] + [None]
            outline_y += [high[i] for i in run] + [low[i] for i in run[::-1]] + [None]
            run = []
    shared = {"mode": "lines", "line": {"width": 0}, "legendgroup": name}
    return [
        go.Scatter(
            name=name,
            x=outline_x,
            y=outline_y,
            fill="toself",
            fillcolor=VIOLET_WASH,
            hoverinfo="skip",
            **shared,
        ),
        go.Scatter(name=f"{name}: high", x=x, y=high, showlegend=False, **shared),
        go.Scatter(name=f"{name}: low", x=x, y=low, showlegend=False, **shared),
    ]


def bars(
    name: str, x: Sequence[Any], y: Sequence[Any], colour: str = VIOLET, hatch: str = "", **options: Any
) -> Any:
    """The hatch tells series apart without colour."""
    pattern = {"shape": hatch, "fillmode": "overlay", "fgcolor": "white", "fgopacity": 0.4, "size": 6}
    return go.Bar(name=name, x=x, y=y, marker={"color": colour, "pattern": pattern}, **options)


def guide(y: float) -> dict[str, Any]:
    """A dashed level line, for a chart's `shapes`."""
    across = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": y, "y1": y}
    return across | {"line": {"color": GREY, "width": 1, "dash": "dash"}}


def thinned(points: Sequence[Point]) -> list[Point]:
    """At most about `MAX_POINTS` evenly spaced points, the last always among them."""
    step = -(-len(points) // MAX_POINTS) or 1
    return list(points[::-step])[::-1]
