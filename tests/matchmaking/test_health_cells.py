"""The pages add up stored cells. These tests hold them to what the matches themselves say."""

from datetime import date, timedelta
from itertools import combinations_with_replacement
from math import sqrt
from statistics import fmean, stdev

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from pytest import approx

from elefrac_admin.jobs.reporting import unobserved
from matchmaking.core.health import cells as health_cells
from matchmaking.models import HealthCell, Lead
from matchmaking.services.cases.leads import refresh_leads
from matchmaking.services.health.analysis import analyse, latest_analysis
from ratings.models import Generation, MatchRating, Player
from tests.support.history import HEADER, MINUTE, T0, as_file, game, import_matches, simulated

DAY = timedelta(days=1)
PAGES = ["/health/", "/health/calibration/", "/health/favoured/", "/health/drift/"]


def cells():
    fields = ("day", "mode", "gaps", "drafted", "scores", "worst", "bands", "groups")
    return list(HealthCell.objects.order_by("pk").values_list(*fields))


@pytest.fixture
def split(monkeypatch):
    """The ids of the matches that have been split."""
    ids, trial_of = [], health_cells.trial_of

    def noting(outcome, tiers):
        ids.append(outcome.match.match_id)
        return trial_of(outcome, tiers)

    monkeypatch.setattr(health_cells, "trial_of", noting)
    return ids


def test_cells_add_up_to_the_gaps_of_the_matches_in_a_fixed_number_of_queries(staff, monkeypatch):
    def queries(page):
        with CaptureQueriesContext(connection) as made:
            staff.get(page)
        return len(made)

    monkeypatch.setattr(health_cells, "MATCHES_AT_ONCE", 4)  # so that a day has several cells
    import_matches(HEADER + game("first", "a", "b", -DAY))
    analyse(unobserved)
    for_one_match = list(map(queries, PAGES))
    import_matches(as_file(match.report for match in simulated(players=20, matches=80, days=10)))
    analyse(unobserved)
    assert list(map(queries, PAGES)) == for_one_match

    rated = MatchRating.objects.filter(generation=Generation.live(), unrated="")
    some = rated.filter(match__mode="dominion", match__played_at__date__gte="2026-03-03")
    for query, matches in [("", rated), ("mode=dominion&since=2026-03-03", some)]:
        gaps = sorted(matches.values_list("gap", flat=True), reverse=True)
        page = staff.get(f"/health/?{query}").context
        played = page["backtest"].overall.played
        assert (played.n, played.value) == (len(gaps), approx(fmean(gaps)))
        # Tables give t between 1.98 and 2.23 for 11 to 100 matches.
        assert 1.98 < (played.high - played.value) / (stdev(gaps) / sqrt(len(gaps))) < 2.23
        assert [lobby.gap_played for _, lobby in page["worst"]] == approx(gaps[:10])


def test_any_range_counts_each_of_its_days_once(db):
    # From a Wednesday, across the end of March, which is a Tuesday.
    times = [T0 + n * DAY for n in range(24, 38)]
    import_matches(HEADER + "".join(game(f"m{n}", "a", "b", at) for n, at in enumerate(times)))
    analyse(unobserved)
    analysis, days = latest_analysis(), [at.date() for at in times]
    for since, until in combinations_with_replacement(days, 2):
        counts = analysis.cells_between(since, until, "").values_list("matches", flat=True)
        assert sum(counts) == (until - since).days + 1
    whole = analysis.cells_between(date.min, date.max, "dominion")
    assert [(cell.day.day, cell.matches) for cell in whole] == [(23, 5), (30, 2), (1, 5), (6, 2)]


def test_only_the_days_that_changed_are_split_again(db, split):
    def split_after_a_change():
        split.clear()
        analyse(unobserved)
        return list(split)

    import_matches(HEADER + game("one", "a b", "c d") + game("two", "a e", "f g", DAY))
    assert split_after_a_change() == ["one", "two"]
    import_matches(HEADER + game("three", "c", "d", 2 * DAY))
    assert split_after_a_change() == ["three"]
    # It changes the rating that f brings to the second day.
    import_matches(HEADER + game("late", "f", "h", -DAY))
    assert split_after_a_change() == ["late", "two"]
    Player.objects.filter(external_id="b").update(tier="S")
    Generation.note_a_change()
    assert split_after_a_change() == ["one"]

    kept = cells()
    latest_analysis().delete()
    assert split_after_a_change() == ["late", "one", "two", "three"]
    assert cells() == kept


def test_with_no_change_history_is_not_replayed_but_warnings_age(db, monkeypatch):
    now = timezone.now()
    even = (game(f"old{n}", f"a{n}", f"b{n}", now - 60 * DAY) for n in range(30))
    rematches = (game(f"new{n}", f"a{n}", f"b{n}", now - 20 * DAY) for n in range(30))
    import_matches(HEADER + "".join([*even, *rematches]))
    analyse(unobserved)
    first = latest_analysis()
    assert "backtest" in dict(first.warnings)

    monkeypatch.setattr(timezone, "now", lambda: now + 15 * DAY)
    assert "has not changed" in analyse(unobserved).summary
    assert (latest_analysis(), latest_analysis().warnings) == (first, [])


def test_leads_are_sought_only_in_the_latest_matches(db, monkeypatch):
    turns = [game(f"m{n}", *("ab" if n % 2 else "ba"), T0 + n * MINUTE) for n in range(20)]
    import_matches(HEADER + "".join(turns))
    assert refresh_leads(unobserved).notes == []
    assert Lead.objects.get().sample == 20

    monkeypatch.setattr("matchmaking.services.cases.leads.MATCHES_SEARCHED", 15)
    assert refresh_leads(unobserved).notes == ["Only the latest 15 matches were searched."]
    assert Lead.objects.get().sample == 15
