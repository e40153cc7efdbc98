"""When players last played. `PlayerRating` holds the instant, and the match itself says if it had a time."""

from collections.abc import Collection

from django.db.models import DateField, Exists, F, OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Cast

from elefrac_admin.db.prepared import prepared_exists
from ratings.core.days import Played
from ratings.models import Match, Participant, PlayerRating

# Most large sites have none, and are spared looking up each player's last match.
_any_match_with_no_time = prepared_exists(lambda: Match.with_hidden.filter(played_on__isnull=False))


def with_last_day(ratings: QuerySet[PlayerRating]) -> QuerySet[PlayerRating]:
    """Lets a filter use `last_played_on`, which is the `played_on` of the player's last match."""
    last_day = _last_day() if _any_match_with_no_time() else Cast(Value(None), DateField())
    return ratings.alias(last_played_on=last_day)


def last_played(ratings: Collection[PlayerRating]) -> dict[int, Played]:
    """It is by the player's key, and leaves out those who have not played."""
    rows = PlayerRating.objects.filter(pk__among=[rating.pk for rating in ratings])
    days = dict(rows.values_list("player", _last_day())) if _any_match_with_no_time() else {}
    return {r.player_id: Played(r.last_played_at, days.get(r.player_id)) for r in ratings if r.last_played_at}


def _last_day() -> Subquery:
    # Given the bare column, SQLite would search all of a player's lines, instead of the match's few.
    lines = Participant.objects.filter(match=OuterRef("pk")).alias(person=F("player") + 0)
    theirs = lines.filter(person=OuterRef(OuterRef("player")))
    last = Match.objects.filter(Exists(theirs), played_at=OuterRef("last_played_at"))
    return Subquery(last.values("played_on")[:1])
