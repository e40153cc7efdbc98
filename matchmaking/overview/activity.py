"""The counts on the overview."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from django.db.models import Count, F, OuterRef, Subquery
from django.utils import timezone

from ratings.core.days import FIRST_DATED_DAY
from ratings.core.eligibility import Unrated
from ratings.core.records import Mode
from ratings.ledger.played import played_since
from ratings.ledger.snapshots import tallies
from ratings.ledger.trends import RatingBin, distribution
from ratings.models import Generation, Match, MatchRating, PlayerRating
from ratings.players.last_played import with_last_day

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
    undated: int
    distribution: list[RatingBin]

    @property
    def matches(self) -> int:
        return self.rated + sum(self.unrated.values())


def measure_activity(generation: Generation) -> Activity:
    recent_since = timezone.localdate() - RECENT
    bins = distribution(generation)
    by_reason: Counter[str] = Counter()
    weeks: dict[date, Counter[bool]] = defaultdict(Counter)
    undated = 0
    for day, mode, unrated, matches in [*tallies(generation), *_moves_to_own_days(generation)]:
        by_reason[unrated] += matches
        if day < FIRST_DATED_DAY:
            undated += matches
        elif mode != Mode.CUSTOM:
            weeks[day - timedelta(day.weekday())][not unrated] += matches
    players = with_last_day(PlayerRating.objects.filter(generation=generation))
    return Activity(
        recent_since=recent_since,
        players=sum(b.established + b.provisional + b.unplayed for b in bins),
        recent_players=players.filter(played_since(recent_since, "last_played_at", "last_played_on")).count(),
        provisional=sum(b.provisional + b.unplayed for b in bins),
        recent_matches=_count_rated_since(generation, recent_since),
        rated=by_reason.get("", 0),
        unrated={reason: by_reason[reason] for reason in Unrated if reason in by_reason},
        weeks=sorted(Week(monday, n[True], n[False]) for monday, n in weeks.items() if n.total()),
        undated=undated,
        distribution=bins,
    )


def _count_rated_since(generation: Generation, day: date) -> int:
    own_day = Subquery(Match.with_hidden.filter(pk=OuterRef("match")).values("played_on"))
    rated = MatchRating.objects.filter(generation=generation, unrated="").alias(played_on=own_day)
    return rated.filter(played_since(day)).count()


def _moves_to_own_days(generation: Generation) -> Iterator[tuple[date, str, str, int]]:
    """Tallies are by UTC day. In the east, a date with no time begins on the UTC day before."""
    with_no_time = Match.with_hidden.filter(played_on__isnull=False)
    rows = MatchRating.objects.filter(generation=generation, match__in=with_no_time)
    moved = rows.exclude(day=F("match__played_on")).values_list("day", "match__played_on", "mode", "unrated")
    for utc_day, own_day, mode, unrated, matches in moved.annotate(Count("pk")):
        yield utc_day, mode, unrated, -matches
        yield own_day, mode, unrated, matches
