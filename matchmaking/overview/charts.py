from collections.abc import Sequence

from elefrac_admin.web.charts import GREY, Chart, bars, count_chart
from matchmaking.services.health.activity import Week

BAR_WIDTH_MS = 6 * 24 * 3600 * 1000


def activity_chart(weeks: Sequence[Week]) -> Chart:
    mondays = [week.monday for week in weeks]
    traces = [
        bars("Rated", mondays, [week.rated for week in weeks], width=BAR_WIDTH_MS),
        bars("Not rated", mondays, [week.unrated for week in weeks], GREY, width=BAR_WIDTH_MS, hatch="/"),
    ]
    return count_chart("Matches each week", traces, barmode="stack", xaxis_hoverformat="Week of %e %b %Y")
