"""Who made each match's sides: whoever made its lobby's, or else the staff who typed it in."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, QuerySet

from elefrac_admin.db.searching import FEW_FOUND
from matchmaking.core.makers import Maker
from matchmaking.models import Lobby, ReceivedResult
from ratings.models import Match


def makers_of(match_ids: Collection[str]) -> dict[str, Maker]:
    typed = _typed_by_staff().filter(filed_under__among=match_ids).values_list("filed_under", flat=True)
    lobbies = Lobby.objects.filter(external_id__among=match_ids).values_list("external_id", "maker")
    known = dict.fromkeys(typed, Maker.STAFF) | {match_id: Maker(maker) for match_id, maker in lobbies}
    return dict.fromkeys(match_ids, Maker.UNKNOWN) | known


def made_by(matches: QuerySet[Match], maker: Maker) -> QuerySet[Match]:
    lobbies, typed = Lobby.objects.filter(maker=maker), _typed_by_staff()
    its_lobby = Lobby.objects.filter(external_id=OuterRef("external_id"))
    if maker == Maker.UNKNOWN:
        was_typed = Exists(typed.filter(filed_under=OuterRef("external_id")))
        return matches.filter(Exists(its_lobby.filter(maker=maker)) | (~Exists(its_lobby) & ~was_typed))
    # A few are quickly looked up by id. Of many, a page finds enough among the first matches that it tries.
    ids = list(lobbies.values_list("external_id", flat=True)[: FEW_FOUND + 1])
    found = Q(external_id__among=ids) if len(ids) <= FEW_FOUND else Q(Exists(its_lobby.filter(maker=maker)))
    if maker == Maker.STAFF:
        found |= Q(~Exists(its_lobby), external_id__in=typed.values("filed_under"))
    return matches.filter(found)


def _typed_by_staff() -> QuerySet[ReceivedResult]:
    return ReceivedResult.objects.filter(entered_by__isnull=False, is_winner_only=True)
