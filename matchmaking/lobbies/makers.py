"""Who made each match's sides: whoever made its lobby's, or else the staff who typed it in."""

from collections.abc import Collection
from typing import Any

from django.db.models import Case, Exists, OuterRef, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce

from elefrac_admin.db.prepared import prepared
from matchmaking.core.makers import Maker
from matchmaking.models import Lobby, ReceivedResult
from ratings.models import Match


def makers_of(matches: Collection[int]) -> dict[int, Maker]:
    """It takes their keys. A long job may ask about a match that has gone since it was read."""
    known = {key: Maker(maker) for key, maker in _stored_makers(matches) if maker != Maker.UNKNOWN}
    return dict.fromkeys(matches, Maker.UNKNOWN) | known


def made_by(matches: QuerySet[Match], maker: Maker) -> QuerySet[Match]:
    return matches.alias(maker=_maker()).filter(maker=maker.value)


@prepared
def _stored_makers(matches: Collection[int]) -> QuerySet[Match, Any]:
    return Match.with_hidden.filter(pk__among=matches).values_list("pk", _maker())


def _maker() -> Coalesce:
    its_lobby = Lobby.objects.filter(external_id=OuterRef("external_id"))
    typed_by_staff = ReceivedResult.objects.filter(
        filed_under=OuterRef("external_id"), entered_by__isnull=False, is_winner_only=True
    )
    with_no_lobby = Case(
        When(Exists(typed_by_staff), then=Value(Maker.STAFF.value)), default=Value(Maker.UNKNOWN.value)
    )
    return Coalesce(Subquery(its_lobby.values("maker")), with_no_lobby)
