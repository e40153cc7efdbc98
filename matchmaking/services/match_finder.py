from datetime import datetime

from django.db.models import Exists, OuterRef
from django.utils import timezone

from matchmaking.services.match_list import listed_matches
from ratings.models import Generation, Match, Participant, Player

MATCHES_SHOWN = 15


def find_matches(name: str, other_name: str, around: datetime | None) -> list[Match]:
    """The matches of someone with this name, and of someone else with the other, nearest in time first."""
    lines = Participant.objects.filter(player__in=Player.objects.matching(name))
    if other_name:
        beside = Participant.objects.filter(
            match=OuterRef("match"), player__in=Player.objects.matching(other_name)
        )
        lines = lines.filter(Exists(beside.exclude(pk=OuterRef("pk"))))
    matches, moment = (
        listed_matches(Generation.live()).filter(pk__in=lines.values("match")),
        around or timezone.now(),
    )
    before = matches.filter(played_at__lte=moment).order_by("-played_at")[:MATCHES_SHOWN]
    after = matches.filter(played_at__gt=moment).order_by("played_at")[:MATCHES_SHOWN]
    return sorted([*before, *after], key=lambda match: abs(match.played_at - moment))[:MATCHES_SHOWN]
