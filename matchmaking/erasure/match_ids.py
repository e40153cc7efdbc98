"""Finds the match ids that name a person, and gives those matches others."""

from collections.abc import Iterator
from itertools import chain, count

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from matchmaking.core.redaction import replaced
from matchmaking.erasure.columns import MATCH_IDS
from matchmaking.erasure.identity import Identity
from matchmaking.erasure.texts import Mention, Text, mentions_in
from matchmaking.models import Lobby, ReceivedResult
from ratings.models import ErasedMatchId, Match
from ratings.players.identities import match_tombstone_of


def in_match_ids(identity: Identity) -> dict[str, list[Mention]]:
    """Each id is in several tables, and is listed by the first."""
    found: dict[str, list[Mention]] = {}
    for column in MATCH_IDS:
        rows = identity.sieve.holding(column.model._base_manager.order_by("pk"), [column.field])
        for key, match_id in rows.values_list("pk", column.field).iterator():
            if match_id in found:
                continue
            if mentions := mentions_in(Text(column, key, match_id), 0, match_id, identity.words):
                found[match_id] = mentions
    return found


def stored_match_ids() -> Iterator[str]:
    for column in MATCH_IDS:
        yield from column.model._base_manager.values_list(column.field, flat=True).iterator()


def new_match_id(old: str, spans: list[tuple[int, int]], mark: str) -> str:
    stem = _in_the_same_order(old, replaced(old, spans, mark), mark)[: MAX_TEXT_LENGTH - 10]
    return next(id_ for id_ in chain([stem], (f"{stem}~{n}" for n in count(2))) if _is_free(id_))


def rename_match(old: str, new: str) -> None:
    """The old id's hash is kept, so that a retry is still known."""
    for column in MATCH_IDS:
        column.model._base_manager.filter(**{column.field: old}).update(**{column.field: new})
    ErasedMatchId.objects.update_or_create(tombstone=match_tombstone_of(old), defaults={"match_id": new})


def _in_the_same_order(old: str, wanted: str, mark: str) -> str:
    """Matches of the same moment are rated in the order of their ids, and no rating may move."""
    moment = Match.objects.filter(external_id=old).values("played_at")
    others = Match.objects.filter(played_at__in=moment).exclude(external_id=old)
    ids = list(others.values_list("external_id", flat=True))
    if all((other < old) == (other < wanted) for other in ids):
        return wanted
    # Nearly every other character sorts after this one.
    return f"{max((other for other in ids if other < old), default='')}!{mark}"


def _is_free(match_id: str) -> bool:
    taken = (Match.with_hidden.filter(external_id=match_id), Lobby.objects.filter(external_id=match_id))
    return not any(rows.exists() for rows in (*taken, ReceivedResult.with_hidden.filter(claimed_id=match_id)))
