from datetime import UTC, date, datetime

import plotly.graph_objects as go
import pytest

from elefrac_admin.web.charts import bars, chart, count_chart, line


@pytest.mark.parametrize(
    "options", [{"marker_opacity": 0.5}, {"marker": {"pattern_size": 3}}, {"error_y": {"array": [1]}}]
)
def test_an_option_changes_a_trace_as_it_would_in_plotly(options):
    plain = go.Bar(bars("Wins", [1], [2]))
    assert bars("Wins", [1], [2], **options) == plain.update(**options).to_plotly_json()


@pytest.mark.parametrize(
    "options", [{"xaxis_title": "Day"}, {"yaxis": {"zeroline": True}}, {"paper_bgcolor": "red"}]
)
def test_an_option_changes_a_layout_as_it_would_in_plotly(options):
    plain = go.Layout(chart("", []).figure["layout"])
    assert chart("", [], **options).figure["layout"] == plain.update(**options).to_plotly_json()


@pytest.mark.parametrize(("counts", "step"), [([], 1), ([1, 0, 2], 1), ([3, 400], None)])
def test_small_counts_get_whole_ticks(counts, step):
    figure = count_chart("", [bars("Matches", range(len(counts)), counts)]).figure
    assert figure["layout"]["yaxis"].get("dtick") == step


def test_a_misspelt_option_fails_any_test_that_draws_it():
    with pytest.raises(ValueError, match="tikformat"):
        chart("", [line("Wins", [1], [2])], yaxis_tikformat="%")


@pytest.mark.parametrize(
    ("places", "marks"),
    [
        (["2026-03-05"], ["2026-03-05"]),
        ([date(2026, 3, 6), None, date(2026, 3, 5)], ["2026-03-05", "2026-03-06"]),
        ([datetime(2026, 3, 5, 20, 15, tzinfo=UTC)] * 2, ["2026-03-05T20:15:00+00:00"]),
        (["2026-03-05", "2026-06-05"], None),
        ([1, 2], None),
        ([], None),
    ],
)
def test_a_short_time_is_marked_only_where_it_has_data(places, marks):
    figure = chart("", [line("Mean", places, [1] * len(places))]).figure
    assert figure["layout"]["xaxis"].get("tickvals") == marks


def test_a_label_that_looks_like_a_day_stays_a_label():
    figure = chart("", [bars("Wins", ["2026-13-45"], [1])], xaxis_type="category").figure
    assert "tickvals" not in figure["layout"]["xaxis"]


def test_a_kind_of_chart_that_pages_cannot_draw_fails_any_test_that_draws_it():
    with pytest.raises(AssertionError, match="box"):
        chart("", [{"type": "box", "x": [1]}])
