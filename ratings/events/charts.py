import html
from collections.abc import Sequence

from elefrac_admin.web.charts import AMBER, GREY, VIOLET, Chart, bars, chart, guide
from ratings.events.factions import ENOUGH_GAMES, FactionRate

LONGEST_LABEL = 22


def win_rate_chart(factions: Sequence[FactionRate]) -> Chart:
    played = [faction for faction in factions if faction.estimate]
    # The place keeps shortened names apart, and a name from being a formula in the downloaded data.
    labels = [
        f"{place}. {html.escape(faction.name[:LONGEST_LABEL], quote=False)}"
        for place, faction in enumerate(played, 1)
    ]
    traces = []
    for name, small, colour, hatch in (
        ("Win rate", False, VIOLET, ""),
        (f"Under {ENOUGH_GAMES} games", True, AMBER, "/"),
    ):
        shown = {
            label: faction.estimate
            for label, faction in zip(labels, played, strict=True)
            if faction.estimate and faction.is_small_sample == small
        }
        if not shown:
            continue
        whiskers = {
            "array": [rate.high - rate.value for rate in shown.values()],
            "arrayminus": [rate.value - rate.low for rate in shown.values()],
            "color": GREY,
            "thickness": 1.5,
            "width": 0,
        }
        rates = [round(rate.value, 4) for rate in shown.values()]
        traces.append(bars(name, list(shown), rates, colour, hatch, error_y=whiskers, marker_opacity=0.55))
    return chart(
        "Win rate by faction, with 95% intervals",
        traces,
        barmode="overlay",
        shapes=[guide(0.5)],
        xaxis={"type": "category", "categoryorder": "array", "categoryarray": labels},
        yaxis_tickformat=".0%",
    )
