from collections.abc import Sequence
from typing import Any

from elefrac_admin.web.charts import AMBER, GREY, Chart, bars, count_chart
from matchmaking.overview.activity import Week
from ratings.ledger.trends import BIN_WIDTH, RatingBin

BAR_WIDTH_MS = 6 * 24 * 3600 * 1000


def activity_chart(weeks: Sequence[Week]) -> Chart:
    mondays = [week.monday for week in weeks]
    traces = [
        bars("Rated", mondays, [week.rated for week in weeks], width=BAR_WIDTH_MS),
        bars("Not rated", mondays, [week.unrated for week in weeks], GREY, width=BAR_WIDTH_MS, hatch="/"),
    ]
    return count_chart("Matches each week", traces, barmode="stack", xaxis_hoverformat="Week of %e %b %Y")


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
