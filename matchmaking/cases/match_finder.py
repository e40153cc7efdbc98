from datetime import date, datetime, timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from matchmaking.reviews.match_list import listed_matches
from ratings.models import Generation, Match, Participant, Player

MATCHES_SHOWN = 15


def find_matches(named: QuerySet[Player], other_name: str, around: datetime | None) -> list[Match]:
    """Finds these players' matches with someone else of the other name, nearest in time first."""
    lines = Participant.objects.filter(player__in=named)
    if other_name:
        beside = Participant.objects.filter(
            match=OuterRef("match"), player__in=Player.objects.matching(other_name)
        )
        lines = lines.filter(Exists(beside.exclude(pk=OuterRef("pk"))))
    theirs = Match.objects.filter(pk__in=lines.values("match")).values_list("pk", "played_at", "played_on")
    moment = around or timezone.now()
    before = theirs.filter(played_at__lte=moment).order_by("-played_at")[:MATCHES_SHOWN]
    after = theirs.filter(played_at__gt=moment).order_by("played_at")[:MATCHES_SHOWN]
    that_day = theirs.filter(played_on=timezone.localdate(moment)).order_by("-played_at")[:MATCHES_SHOWN]
    distances = {key: _distance(moment, at, on) for key, at, on in (*that_day, *before, *after)}
    nearest = sorted(distances, key=distances.__getitem__)
    found = listed_matches(Generation.live()).in_bulk(nearest[:MATCHES_SHOWN])
    return [found[key] for key in nearest[:MATCHES_SHOWN]]


def _distance(moment: datetime, played_at: datetime, played_on: date | None) -> timedelta:
    """A match that has only a day may have been at any time of it."""
    return abs(played_on - timezone.localdate(moment) if played_on else played_at - moment)
