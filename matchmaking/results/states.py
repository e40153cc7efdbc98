"""The life of a received result. Its status changes here and nowhere else.

A result that is filed under a match is one of its sources. It *counts* if it is accepted, refiled or filed,
and is a duplicate if another source says the same. `filing` keeps statuses and matches in step, and
`disagreements` checks that they are.
"""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef, Q

from elefrac_admin.errors import Conflict
from matchmaking.core.filing import Hold
from matchmaking.models import ReceivedResult
from ratings.models import Match

Status = ReceivedResult.Status

COUNTING = {Status.ACCEPTED, Status.REFILED, Status.FILED}
# Every change of mind passes through the held results, where staff can see it.
MOVES: dict[str, set[Status]] = {
    Status.PENDING: {*COUNTING, Status.DUPLICATE, Status.HELD},
    Status.HELD: {*COUNTING, Status.DUPLICATE, Status.HELD, Status.DISCARDED, Status.MENDED},
    Status.ACCEPTED: {Status.HELD, Status.DUPLICATE},
    Status.REFILED: {Status.HELD, Status.DUPLICATE},
    Status.FILED: {Status.HELD, Status.DUPLICATE},
    Status.DUPLICATE: {Status.HELD, Status.ACCEPTED, Status.REFILED},
    Status.DISCARDED: {Status.HELD},
    Status.MENDED: set(),
}


def move(result: ReceivedResult, status: Status, *, under: str = "", because: str = "") -> None:
    if status not in MOVES[result.status]:
        raise Conflict(f"{result} is {result.get_status_display().lower()} now, so nothing was changed.")
    result.status, result.filed_under, result.hold = status, under, because
    result.save()


def hold(result: ReceivedResult, why: Hold) -> None:
    move(result, Status.HELD, because=Hold.FLAWED if result.flaws else why)


def require_held(result: ReceivedResult) -> None:
    result.refresh_from_db()  # filing one result can settle another
    if result.status != Status.HELD:
        raise Conflict(f"{result} is no longer held, so nothing was changed. Look again.")


def disagreements() -> Iterator[ReceivedResult]:
    """Scoreboards whose status says that they are stored as a match when they are not, or the reverse."""
    its_game = Match.objects.filter(fingerprint=OuterRef("fingerprint"))
    said_to_be_stored = ReceivedResult.objects.filter(status__in=[*COUNTING, Status.DUPLICATE])
    # A result that tells only who won is a duplicate of a scoreboard with another fingerprint.
    outdone = Q(status=Status.DUPLICATE, is_winner_only=True) & Exists(
        Match.objects.filter(external_id=OuterRef("filed_under"), has_result=True)
    )
    missing = said_to_be_stored.filter(
        ~Exists(its_game.filter(external_id=OuterRef("filed_under"))), ~outdone
    )

    counting_copy = ReceivedResult.objects.filter(
        status__in=COUNTING, filed_under=OuterRef("claimed_id"), fingerprint=OuterRef("fingerprint")
    )
    set_aside = ReceivedResult.objects.filter(status__in=[Status.HELD, Status.DISCARDED])
    stored = set_aside.filter(
        Exists(its_game.filter(external_id=OuterRef("claimed_id"))), ~Exists(counting_copy)
    )
    for results in (missing, stored):
        yield from (result for result in results.order_by("pk").iterator() if result.report.has_result)
