"""The counts on the overview."""

from collections import Counter, defaultdict
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from django.utils import timezone

from ratings.core.eligibility import Unrated
from ratings.core.records import Mode
from ratings.ledger.snapshots import tallies
from ratings.ledger.trends import RatingBin, distribution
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
    distribution: list[RatingBin]

    @property
    def matches(self) -> int:
        return self.rated + sum(self.unrated.values())


def measure_activity(generation: Generation) -> Activity:
    recent_since = timezone.localdate() - RECENT
    start = timezone.make_aware(datetime.combine(recent_since, time.min))
    bins = distribution(generation)
    by_reason: Counter[str] = Counter()
    weeks: dict[date, Counter[bool]] = defaultdict(Counter)
    for day, mode, unrated, matches in tallies(generation):
        by_reason[unrated] += matches
        if mode != Mode.CUSTOM:
            weeks[day - timedelta(day.weekday())][not unrated] += matches
    recent = MatchRating.objects.filter(generation=generation, played_at__gte=start, unrated="")
    return Activity(
        recent_since=recent_since,
        players=sum(b.established + b.provisional + b.unplayed for b in bins),
        recent_players=PlayerRating.objects.filter(generation=generation, last_played_at__gte=start).count(),
        provisional=sum(b.provisional + b.unplayed for b in bins),
        recent_matches=recent.count(),
        rated=by_reason.get("", 0),
        unrated={reason: by_reason[reason] for reason in Unrated if reason in by_reason},
        weeks=sorted(Week(monday, rated[True], rated[False]) for monday, rated in weeks.items()),
        distribution=bins,
    )
