"""When players last played. `PlayerRating` holds the instant, and the match itself says if it had a time."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, QuerySet, Subquery

from ratings.core.days import Played
from ratings.models import Match, Participant, PlayerRating


def with_last_day(ratings: QuerySet[PlayerRating]) -> QuerySet[PlayerRating]:
    """Lets a filter use `last_played_on`, which is the `played_on` of the player's last match."""
    return ratings.alias(last_played_on=_last_day())


def last_played(ratings: Collection[PlayerRating]) -> dict[int, Played]:
    """It is by the player's key, and leaves out those who have not played."""
    rows = PlayerRating.objects.filter(pk__among=[rating.pk for rating in ratings])
    days = dict(rows.values_list("player", _last_day()))
    return {r.player_id: Played(r.last_played_at, days.get(r.player_id)) for r in ratings if r.last_played_at}


def _last_day() -> Subquery:
    theirs = Participant.objects.filter(match=OuterRef("pk"), player=OuterRef(OuterRef("player")))
    last = Match.objects.filter(Exists(theirs), played_at=OuterRef("last_played_at"))
    return Subquery(last.values("played_on")[:1])
