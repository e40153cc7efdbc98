from collections.abc import Sequence

import numpy as np

from elefrac_admin.web.charts import GREY, Chart, bars, count_chart

BINS = 10


def spread_chart(description: str, axis: str, waves: Sequence[float], first_come: Sequence[float]) -> Chart:
    """Shows how many lobbies of each method fall in each range of a figure."""
    width = max(1, int(np.ceil(max([0, *waves, *first_come]) / BINS)))
    edges = np.arange(BINS + 1) * width
    ranges = [f"{low}–{low + width}" for low in edges[:-1]]
    traces = [
        bars("Waves", ranges, np.histogram(waves, edges)[0].tolist()),
        bars("First come", ranges, np.histogram(first_come, edges)[0].tolist(), GREY, hatch="/"),
    ]
    return count_chart(description, traces, xaxis_type="category", xaxis_title=axis, yaxis_title="Lobbies")
