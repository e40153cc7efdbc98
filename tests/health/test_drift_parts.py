"""Over any range, the drift's headline, its line and its parts are one figure."""

import re
from datetime import timedelta

import pytest
from pytest import approx

from elefrac_admin.jobs.reporting import unobserved
from elefrac_admin.web.charts import MAX_POINTS, thinned
from matchmaking.health.analysis import analyse
from tests.support.history import T0, as_file, command, import_matches, simulated
from tests.support.lab import switch_to
from tests.support.pages import figures_of, text_of


def numbers(pattern, text):
    return [float(number.replace("−", "-")) for number in re.findall(pattern, text)]


@pytest.mark.parametrize("rules", ["published", "queue_skill"])
def test_the_headline_is_what_the_line_shows_and_the_parts_add_up_to_it(staff, rules):
    """Nobody is active for weeks in the middle, and some ranges begin or end there."""
    reports = [match.report for match in simulated(players=25, matches=100, days=60)]
    late = [report._replace(played_at=report.played_at + timedelta(days=90)) for report in reports[50:]]
    import_matches(as_file(reports[:50] + late))
    switch_to(rules)
    command("inflate_rd")
    analyse(unobserved)
    for first, last, mode in [(0, 200, ""), (10, 25, ""), (80, 135, ""), (20, 85, ""), (5, 140, "dominion")]:
        since, until = (T0.date() + timedelta(days=days) for days in (first, last))
        drift = staff.get(f"/drift/?since={since}&until={until}")
        line = [y for y in figures_of(drift)[0]["data"][-1]["y"] if y is not None]
        assert numbers(r"(\S+) from [\d.]+ on", text_of(drift)) == [approx(line[-1] - line[0], abs=0.052)]

        sources = staff.get(f"/health/drift/?since={since}&until={until}&mode={mode}")
        (headline,) = numbers(r"moved by (\S+),", text := text_of(sources))
        *parts, whole = numbers(r"[+−]\d+\.\d\d", re.search(r"Source Mean rating (.*?In all \S+)", text)[1])
        assert sum(parts) == approx(whole) == headline == approx(line[-1] - line[0], abs=0.007)
        assert "Changes since these figures" not in text
        ends = {trace["name"]: trace["y"][-1] for trace in figures_of(sources)[0]["data"]}
        for name, amount in (sources.context["parts"] | {"In all": whole}).items():
            assert ends.get(name, 0) == approx(amount, abs=0.011)


@pytest.mark.parametrize("length", [0, 1, 2, MAX_POINTS + 2, 3 * MAX_POINTS])
def test_a_thinned_line_keeps_both_of_its_ends(length):
    points = list(range(length))
    kept = thinned(points)
    assert (kept[:1], kept[-1:], kept) == (points[:1], points[-1:], sorted(set(kept)))
    assert len(kept) <= MAX_POINTS + 1
