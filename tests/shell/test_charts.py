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
