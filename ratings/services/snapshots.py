"""The daily snapshots behind the drift charts, always derived from the ledger."""

from datetime import UTC, date

from django.db import transaction
from django.db.models import Max, Min, Q
from django.utils import timezone

from elefrac_admin.db.bulk import insert_rows
from ratings.core.drift import ACTIVE_FOR, DaySummary, start_of, summarise_days
from ratings.core.records import Standing
from ratings.models import DailySnapshot, Generation, RatingHistory
from ratings.services.facts import read_adjustments


def mark_snapshots_stale(generation: Generation, day: date) -> None:
    later = Q(snapshots_stale_from=None) | Q(snapshots_stale_from__gt=day)
    Generation.objects.filter(later, pk=generation.pk).update(snapshots_stale_from=day)


def refresh_snapshots(generation: Generation) -> int:
    """Writes every day that is stale or missing, up to today. Returns how many."""
    stored = DailySnapshot.objects.filter(generation=generation)
    history = RatingHistory.objects.filter(generation=generation)
    today = timezone.now().date()
    generation.refresh_from_db(fields=["snapshots_stale_from"])
    if last_stored := stored.aggregate(day=Max("day"))["day"]:
        first = min(last_stored, generation.snapshots_stale_from or today)
    else:
        first = (history.aggregate(at=Min("played_at"))["at"] or timezone.now()).astimezone(UTC).date()

    adjustments = read_adjustments()
    lines = history.filter(played_at__gte=start_of(first) - ACTIVE_FOR).order_by("played_at", "number")
    rows = lines.values_list("player", "pool", *RatingHistory.STANDING_FIELDS).iterator(chunk_size=5000)
    ledger = ((standing[-1], player, pool, Standing(*standing)) for player, pool, *standing in rows)
    days = [
        (generation.pk, *day) for day in summarise_days(ledger, first, today, generation.rules, adjustments)
    ]
    ledger.close()  # matches dated after today leave its cursor open

    with transaction.atomic():
        stored.filter(day__gte=first).delete()
        insert_rows(DailySnapshot, ("generation", *DaySummary._fields), days)
        Generation.objects.filter(pk=generation.pk).update(snapshots_stale_from=None)
    return len(days)
