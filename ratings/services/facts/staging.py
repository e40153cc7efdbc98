"""Stores an import in many short transactions, hidden, so that it can go live in one short one."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error
from django.db.models import QuerySet
from more_itertools import chunked

from elefrac_admin.db.bulk import delete_unreferenced, let_others_write
from elefrac_admin.db.locks import Busy, is_held, process_lock
from elefrac_admin.errors import Conflict
from ratings.models import Match, MatchImport, Participant, Player, PlayerName
from ratings.services.ledger.generations import ratings_lock

# It is held from an import's first row until it has gone live.
IMPORT_LOCK = "import"
DISCARDED_AT_ONCE = 1000


class BeingImported(Conflict):
    """It can be done once the import under way has ended."""


@contextmanager
def staged_import() -> Iterator[MatchImport]:
    """Unless `go_live` is called and committed, everything that was stored under it is discarded."""
    with process_lock(IMPORT_LOCK):
        _discard_staged()
        try:
            yield MatchImport.objects.create()
        finally:
            with suppress(Error):  # With the database gone, a sweep discards it later.
                _discard_staged()


def go_live(staged: MatchImport) -> None:
    """Call it under `ratings_lock`."""
    staged.state = MatchImport.State.LIVE
    staged.save()


def require_no_import() -> None:
    """It guards changes of who is who, which would miss the staged matches."""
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
        for model, parts, whole in ((Match, Participant, "match"), (Player, PlayerName, "player")):
            rows = model.with_staged.filter(imported_by=staged)
            for keys in chunked(list(rows.values_list("pk", flat=True)), DISCARDED_AT_ONCE):
                with ratings_lock():
                    # A game server may have claimed a player meanwhile. Nothing else can refer to these rows.
                    still_staged = rows.filter(pk__among=keys)
                    parts.objects.filter(**{f"{whole}__in": still_staged}).delete()
                    delete_unreferenced(still_staged)
                let_others_write()
        staged.delete()
