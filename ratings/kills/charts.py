from collections.abc import Sequence
from datetime import datetime

from django.utils import timezone

from elefrac_admin.web.charts import TEAL, Chart, chart, line, thinned


def kill_skill_chart(points: Sequence[tuple[datetime, int]]) -> Chart:
    """The axis counts kills. Matches are minutes long and days apart, so dates would draw steps."""
    shown = thinned(list(enumerate(points, 1)))
    trace = line(
        "Kill skill",
        [number for number, _ in shown],
        [skill for _, (_, skill) in shown],
        colour=TEAL,
        hovertext=[f"{timezone.localtime(at):%d %b %Y, %H:%M}" for _, (at, _) in shown],
    )
    return chart("Kill skill after each kill and death", [trace], xaxis_title="Kills and deaths")
