"""When players last played. `PlayerRating` holds the instant, and the match itself says if it had a time."""

from collections.abc import Collection

from django.db.models import Exists, F, OuterRef, QuerySet, Subquery

from ratings.core.days import Played
from ratings.ledger.played import any_match_with_no_time
from ratings.models import Match, Participant, PlayerRating


def with_last_day(ratings: QuerySet[PlayerRating]) -> QuerySet[PlayerRating]:
    """Lets a filter use `last_played_on`, which is the `played_on` of the player's last match."""
    return ratings.alias(last_played_on=_last_day())


def last_played(ratings: Collection[PlayerRating]) -> dict[int, Played]:
    """It is by the player's key, and leaves out those who have not played."""
    rows = PlayerRating.objects.filter(pk__among=[rating.pk for rating in ratings])
    days = dict(rows.values_list("player", _last_day())) if any_match_with_no_time() else {}
    return {r.player_id: Played(r.last_played_at, days.get(r.player_id)) for r in ratings if r.last_played_at}


def _last_day() -> Subquery:
    # Given the bare column, SQLite would search all of a player's lines, instead of the match's few.
    lines = Participant.objects.filter(match=OuterRef("pk")).alias(person=F("player") + 0)
    theirs = lines.filter(person=OuterRef(OuterRef("player")))
    last = Match.objects.filter(Exists(theirs), played_at=OuterRef("last_played_at"))
    return Subquery(last.values("played_on")[:1])
