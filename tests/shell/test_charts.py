import pytest

from elefrac_admin.web.charts import bars, chart, count_chart, line


def test_options_are_merged_into_the_style():
    trace = bars("Wins", [1], [2], "red", marker_opacity=0.5, error_y={"array": [1]})
    figure = chart("", [trace], xaxis_title="Day", yaxis={"zeroline": True}).figure
    assert (trace["marker"]["color"], trace["marker"]["opacity"]) == ("red", 0.5)
    assert trace["error_y"] == {"array": [1]}
    assert figure["layout"]["xaxis"] == {"automargin": True, "showgrid": False, "title": {"text": "Day"}}
    assert figure["layout"]["yaxis"] == {"automargin": True, "zeroline": True}


@pytest.mark.parametrize(("counts", "step"), [([], 1), ([1, 0, 2], 1), ([3, 400], None)])
def test_small_counts_get_whole_ticks(counts, step):
    figure = count_chart("", [bars("Matches", range(len(counts)), counts)]).figure
    assert figure["layout"]["yaxis"].get("dtick") == step


def test_a_misspelt_option_fails_any_test_that_draws_it():
    with pytest.raises(ValueError, match="tikformat"):
        chart("", [line("Wins", [1], [2])], yaxis_tikformat="%")
