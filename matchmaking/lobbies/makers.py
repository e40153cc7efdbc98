"""Who made each match's sides: whoever made its lobby's, or else the staff who typed it in."""

from collections.abc import Collection

from django.db.models import Case, Exists, OuterRef, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce

from matchmaking.core.makers import Maker
from matchmaking.models import Lobby, ReceivedResult
from ratings.models import Match


def makers_of(match_ids: Collection[str]) -> dict[str, Maker]:
    typed = _typed_by_staff().filter(filed_under__among=match_ids).values_list("filed_under", flat=True)
    lobbies = Lobby.objects.filter(external_id__among=match_ids).values_list("external_id", "maker")
    known = dict.fromkeys(typed, Maker.STAFF) | {match_id: Maker(maker) for match_id, maker in lobbies}
    return dict.fromkeys(match_ids, Maker.UNKNOWN) | known


def made_by(matches: QuerySet[Match], maker: Maker) -> QuerySet[Match]:
    of_its_lobby = Lobby.objects.filter(external_id=OuterRef("external_id")).values("maker")
    was_typed = Exists(_typed_by_staff().filter(filed_under=OuterRef("external_id")))
    otherwise = Case(When(was_typed, then=Value(Maker.STAFF.value)), default=Value(Maker.UNKNOWN.value))
    return matches.alias(maker=Coalesce(Subquery(of_its_lobby), otherwise)).filter(maker=maker.value)


def _typed_by_staff() -> QuerySet[ReceivedResult]:
    return ReceivedResult.objects.filter(entered_by__isnull=False, is_winner_only=True)
