"""When players last played. `PlayerRating` holds the instant, and the match itself says if it had a time."""

from collections.abc import Collection

from django.db.models import DateField, Exists, OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Cast

from ratings.core.days import Played
from ratings.models import Match, Participant, PlayerRating


def with_last_day(ratings: QuerySet[PlayerRating]) -> QuerySet[PlayerRating]:
    """Lets a filter use `last_played_on`, which is the `played_on` of the player's last match."""
    # Looking it up is slow for many players, and most large sites have a time for every match.
    is_needed = Match.with_hidden.filter(played_on__isnull=False).exists()
    return ratings.alias(last_played_on=_last_day() if is_needed else Cast(Value(None), DateField()))


def last_played(ratings: Collection[PlayerRating]) -> dict[int, Played]:
    """It is by the player's key, and leaves out those who have not played."""
    rows = PlayerRating.objects.filter(pk__among=[rating.pk for rating in ratings])
    days = dict(rows.values_list("player", _last_day()))
    return {r.player_id: Played(r.last_played_at, days.get(r.player_id)) for r in ratings if r.last_played_at}


def _last_day() -> Subquery:
    theirs = Participant.objects.filter(match=OuterRef("pk"), player=OuterRef(OuterRef("player")))
    last = Match.objects.filter(Exists(theirs), played_at=OuterRef("last_played_at"))
    return Subquery(last.values("played_on")[:1])
