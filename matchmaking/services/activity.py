"""The counts on the overview."""

from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

from django.db.models import Count, DateField, Q
from django.db.models.functions import TruncWeek
from django.utils import timezone

from ratings.core.eligibility import Unrated
from ratings.core.records import Mode
from ratings.models import Generation, MatchRating, PlayerRating

RECENT = timedelta(days=30)


class Week(NamedTuple):
    monday: date
    rated: int
    unrated: int


class Activity(NamedTuple):
    recent_since: date
    players: int
    recent_players: int
    provisional: int
    recent_matches: int
    rated: int
    unrated: dict[Unrated, int]
    weeks: list[Week]

    @property
    def matches(self) -> int:
        return self.rated + sum(self.unrated.values())


def measure_activity(generation: Generation) -> Activity:
    recent_since = timezone.localdate() - RECENT
    start = timezone.make_aware(datetime.combine(recent_since, time.min))
    players = PlayerRating.objects.filter(generation=generation).aggregate(
        everyone=Count("pk"),
        recent=Count("pk", filter=Q(last_played_at__gte=start)),
        unsettled=Count("pk", filter=Q(provisional=True)),
    )
    matches = MatchRating.objects.filter(generation=generation)
    by_reason = dict(matches.values_list("unrated").annotate(Count("pk")))
    weeks: Any = (
        matches.exclude(match__mode=Mode.CUSTOM)
        .values_list(TruncWeek("played_at", output_field=DateField()))
        .annotate(counted=Count("pk", filter=Q(unrated="")), others=Count("pk", filter=~Q(unrated="")))
    )
    return Activity(
        recent_since=recent_since,
        players=players["everyone"],
        recent_players=players["recent"],
        provisional=players["unsettled"],
        recent_matches=matches.filter(played_at__gte=start, unrated="").count(),
        rated=by_reason.get("", 0),
        unrated={reason: by_reason[reason] for reason in Unrated if reason in by_reason},
        weeks=sorted(Week(*week) for week in weeks),
    )
