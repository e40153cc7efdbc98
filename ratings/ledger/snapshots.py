"""The daily snapshots behind the drift charts, and the daily tallies of matches."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from elefrac_admin.db.bulk import insert_rows
from ratings.core.days import DATED_FROM, start_of
from ratings.core.drift import ACTIVE_FOR, DaySummaries, DaySummary
from ratings.ledger.facts import read_adjustments
from ratings.ledger.reading import read_lines
from ratings.models import DailySnapshot, DailyTally, Generation, MatchRating, RatingHistory

# Reading more would hold up a correction, so it is left for the nightly job.
MOST_MATCHES_IF_QUICK = 15_000
TALLY = ("day", "mode", "unrated", "matches")
_DAWN = date(1970, 1, 1)  # before every match, even an undated one


def mark_snapshots_stale(generation: Generation, day: date) -> None:
    # Today is counted as summarised only if the clock has been set back over midnight.
    if day < max(timezone.now().date(), generation.summarised_until or _DAWN):
        Generation.objects.filter(pk=generation.pk, summarised_until__gt=day).update(summarised_until=day)


def refresh_snapshots(generation: Generation) -> int:
    """Writes every day that is stale or missing, up to today. Returns how many."""
    first = _first_stale_day(generation)
    summaries = DaySummaries(
        first, timezone.now().date(), generation.model, read_adjustments(generation.rules)
    )
    for lines in read_lines(generation, _bearing_on(first), oldest_first=True):
        summaries.add(lines)
    store_snapshots(generation, days := summaries.finish(), first)
    return len(days)


def refresh_snapshots_if_quick(generation: Generation) -> None:
    history = RatingHistory.objects.filter(_bearing_on(_first_stale_day(generation)), generation=generation)
    if not history[MOST_MATCHES_IF_QUICK:].exists():
        refresh_snapshots(generation)


def store_snapshots(generation: Generation, days: Sequence[DaySummary], first: date = _DAWN) -> None:
    """Stores them and the tallies, in place of those from the `first` day on."""
    counts = list(_count_matches(generation, first))
    with transaction.atomic():
        for model, fields, rows in ((DailySnapshot, DaySummary._fields, days), (DailyTally, TALLY, counts)):
            model.objects.filter(generation=generation, day__gte=first).delete()
            insert_rows(model, ("generation", *fields), [(generation.pk, *row) for row in rows])
        Generation.objects.filter(pk=generation.pk).update(summarised_until=timezone.now().date())


def tallies(generation: Generation) -> list[tuple[date, str, str, int]]:
    """Tallies are always up to date: days that have changed since they were stored are counted afresh."""
    first = generation.summarised_until or _DAWN
    stored = DailyTally.objects.filter(generation=generation, day__lt=first).values_list(*TALLY)
    return [*stored, *_count_matches(generation, first)]


def _first_stale_day(generation: Generation) -> date:
    generation.refresh_from_db(fields=["summarised_until"])
    return generation.summarised_until or _DAWN


def _bearing_on(first: date) -> Q:
    return Q(played_at__gte=max(start_of(first) - ACTIVE_FOR, DATED_FROM))


def _count_matches(generation: Generation, first: date) -> QuerySet[Any]:
    matches = MatchRating.objects.filter(generation=generation, played_at__gte=start_of(first))
    return matches.values_list(*TALLY[:-1]).annotate(Count("pk"))
