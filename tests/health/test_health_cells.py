"""The pages add up stored cells. These tests hold them to what the matches themselves say."""

from datetime import date, timedelta
from itertools import combinations_with_replacement
from math import sqrt
from random import Random
from statistics import fmean, stdev

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from pytest import approx

from elefrac_admin.jobs.reporting import unobserved
from matchmaking.core.health.closest_gaps import closest_gaps
from matchmaking.core.parties import Member, split_as_played
from matchmaking.core.splits import closest_splits
from matchmaking.health.analysis import analyse, latest_analysis
from ratings.core.batches import Batch
from ratings.core.records import Appearance, MatchRecord
from ratings.models import Generation, MatchRating
from tests.support.history import HEADER, T0, as_file, game, import_matches, simulated

DAY = timedelta(days=1)
PAGES = ["/health/", "/health/calibration/", "/health/favoured/", "/health/drift/"]


def test_cells_add_up_to_the_gaps_of_the_matches_in_a_fixed_number_of_queries(staff, monkeypatch):
    def queries(page):
        with CaptureQueriesContext(connection) as made:
            staff.get(page)
        return len(made)

    monkeypatch.setattr("ratings.ledger.facts.MATCHES_PER_BATCH", 4)  # so that a day has several cells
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


@pytest.mark.parametrize("seed", range(4))
def test_the_closest_gaps_of_many_lobbies_are_the_balancers(seed):
    random, matches, lobbies = Random(seed), [], []
    for size in [*(random.randint(2, 14) for _ in range(40)), 21, 41]:
        humans = [
            Appearance(n, 1 + n % 2, random.choice([None, None, 1, 2]) if size < 20 else None)
            for n in range(size)
        ]
        matches.append(MatchRecord(size, "", T0, "dominion", 1, tuple(humans)))
        lobbies.append([Member(n, random.gauss(1000, 200), 100) for n in range(size)])
    ratings = np.array([member.rating for lobby in lobbies for member in lobby])
    differences, gaps = closest_gaps(Batch.of(matches), ratings)
    for n, (match, lobby) in enumerate(zip(matches[:-1], lobbies, strict=False)):
        (best,) = closest_splits(split_as_played(zip(match.humans, lobby, strict=True)).parties)
        assert (differences[n], gaps[n]) == approx((best.head_count_difference, best.gap()), abs=1e-9)
    assert np.isnan(gaps[-1])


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
