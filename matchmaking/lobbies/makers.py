"""Who made each match's sides: whoever made its lobby's, or else the staff who typed it in."""

from collections.abc import Collection
from typing import Any

from django.db.models import Case, Exists, OuterRef, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce

from elefrac_admin.db.prepared import prepared
from matchmaking.core.makers import Maker
from matchmaking.models import Lobby, ReceivedResult
from ratings.models import Match


def makers_of(match_ids: Collection[str]) -> dict[str, Maker]:
    """A long job may ask about a match that has gone since it was read."""
    known = {match_id: Maker(maker) for match_id, maker in _stored_makers(match_ids)}
    return dict.fromkeys(match_ids, Maker.UNKNOWN) | known


def made_by(matches: QuerySet[Match], maker: Maker) -> QuerySet[Match]:
    return matches.alias(maker=_maker()).filter(maker=maker.value)


@prepared
def _stored_makers(match_ids: Collection[str]) -> QuerySet[Match, Any]:
    return Match.objects.filter(external_id__among=match_ids).values_list("external_id", _maker())


def _maker() -> Coalesce:
    its_lobby = Lobby.objects.filter(external_id=OuterRef("external_id"))
    typed_by_staff = ReceivedResult.objects.filter(
        filed_under=OuterRef("external_id"), entered_by__isnull=False, is_winner_only=True
    )
    with_no_lobby = Case(
        When(Exists(typed_by_staff), then=Value(Maker.STAFF.value)), default=Value(Maker.UNKNOWN.value)
    )
    return Coalesce(Subquery(its_lobby.values("maker")), with_no_lobby)
