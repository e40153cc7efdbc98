"""Stores an import in many short transactions, hidden, so that it can go live in one short one."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

from django.db import Error
from django.db.models import Exists, OuterRef, QuerySet, Subquery
from more_itertools import chunked

from elefrac_admin.db.bulk import delete_unreferenced, let_others_write
from elefrac_admin.db.locks import Busy, is_held, process_lock
from elefrac_admin.errors import Conflict
from elefrac_admin.jobs.outcomes import running_job
from ratings.ledger.generations import ratings_lock
from ratings.models import CarriedRating, EventVersion, Match, MatchImport, Participant, Player, PlayerName
from ratings.players.accounts import record_names

# It is held from an import's first row until it has gone live.
IMPORT_LOCK = "import"
DISCARDED_AT_ONCE = 1000


class BeingImported(Conflict):
    """The refused action can be done once the import under way has ended."""


@contextmanager
def staged_import(*, holds_lock: bool = False) -> Iterator[MatchImport]:
    """Unless `go_live` is called and committed, everything that was stored under it is discarded."""
    with nullcontext() if holds_lock else process_lock(IMPORT_LOCK):
        _discard_staged()
        try:
            yield MatchImport.objects.create(job=running_job())
        finally:
            with suppress(Error):  # With the database gone, a sweep discards it later.
                _discard_staged()


def go_live(staged: MatchImport, matches: int) -> None:
    """Call it under `ratings_lock`."""
    staged.state, staged.matches = MatchImport.State.LIVE, matches
    staged.save()


def require_no_import() -> None:
    """Guards changes of who is who, which would miss the staged matches."""
    if _staged().exists() and is_held(IMPORT_LOCK):
        raise BeingImported("Matches are being imported. Try again when that has finished.")


def discard_abandoned_imports() -> None:
    if _staged().exists():
        with suppress(Busy), process_lock(IMPORT_LOCK, wait=False):
            _discard_staged()


def _staged() -> QuerySet[MatchImport]:
    return MatchImport.objects.filter(state=MatchImport.State.STAGED)


def _discard_staged() -> None:
    for staged in _staged():
        for keys in _in_steps(Match.with_hidden.filter(imported_by=staged)):
            Participant.objects.filter(match__among=keys).delete()
            delete_unreferenced(Match.with_hidden.filter(pk__among=keys))
        for keys in _in_steps(Player.with_hidden.filter(imported_by=staged)):
            # A game server may have claimed a player meanwhile, and an import that was undone takes its own
            # back.
            players = Player.with_hidden.filter(pk__among=keys, imported_by=staged)
            earlier = Participant.objects.filter(player=OuterRef("pk"), match__imported_by__isnull=False)
            players.filter(Exists(earlier)).update(
                imported_by=Subquery(earlier.values("match__imported_by")[:1])
            )
            carried = CarriedRating.objects.filter(
                player=OuterRef("pk"), correction__ratings_import__isnull=False
            )
            players.filter(Exists(carried)).update(
                imported_by=Subquery(carried.values("correction__ratings_import")[:1])
            )
            # A stray whom the import claimed is still named by an event's earlier version.
            versions = EventVersion.objects.values_list("results", flat=True)
            in_versions = {account for results in versions for account, *_ in results}
            players.filter(pk__among=in_versions).update(imported_by=None, is_stray=True)
            PlayerName.with_hidden.filter(player__in=players).delete()
            delete_unreferenced(players)
        with ratings_lock():
            names = PlayerName.with_hidden.filter(imported_by=staged)
            named = set(names.values_list("player", flat=True))
            names.delete()
            record_names([], also=named)
            staged.delete()


def _in_steps(rows: QuerySet[Any]) -> Iterator[list[int]]:
    """Gives the rows' keys a few at a time, each time inside a transaction of its own."""
    for keys in chunked(list(rows.values_list("pk", flat=True)), DISCARDED_AT_ONCE):
        with ratings_lock():
            yield keys
        let_others_write()
