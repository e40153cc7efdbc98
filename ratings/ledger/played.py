"""Finds matches by the day on which pages say that they were played."""

from datetime import date, datetime, time

from django.db.models import Q
from django.utils import timezone

from elefrac_admin.db.prepared import prepared_exists
from ratings.core.days import DATED_FROM, DAY
from ratings.models import Match

# No two time zones are this far apart, so a match's instant is this close to its day in any of them.
_ZONES_APART = 2 * DAY

# Most large sites have no such match, and are spared looking at each `played_on`.
any_match_with_no_time = prepared_exists(lambda: Match.with_hidden.filter(played_on__isnull=False))


def played_since(day: date, at: str = "played_at", on: str = "played_on") -> Q:
    """Finds what was played on this day or later. `at` and `on` name their two fields.

    The instant alone decides for all but the nearest rows, so that its index does the work.
    """
    start = _viewers_midnight(day)
    if not any_match_with_no_time():
        return Q((f"{at}__gte", max(start, DATED_FROM)))
    nearby = Q((f"{on}__gte", day)) | Q((f"{on}__isnull", True), (f"{at}__gte", start))
    possible = Q((f"{at}__gte", max(start - _ZONES_APART, DATED_FROM)))
    return possible & (Q((f"{at}__gte", start + _ZONES_APART)) | nearby)


def played_until(day: date, at: str = "played_at", on: str = "played_on") -> Q:
    """The counterpart of `played_since`. Neither finds an undated match."""
    end = _viewers_midnight(day + DAY)
    if not any_match_with_no_time():
        return Q((f"{at}__gte", DATED_FROM), (f"{at}__lt", end))
    nearby = Q((f"{on}__lte", day)) | Q((f"{on}__isnull", True), (f"{at}__lt", end))
    possible = Q((f"{at}__range", (DATED_FROM, end + _ZONES_APART)))
    return possible & (Q((f"{at}__lt", end - _ZONES_APART)) | nearby)


def _viewers_midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))
