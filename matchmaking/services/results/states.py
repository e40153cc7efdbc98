"""The life of a received result. Its status changes here and nowhere else.

A result *counts* while it is accepted, refiled or filed, and the match under its id is then its scoreboard.
`filing` keeps the two in step, and `disagreements` checks that they are.
"""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef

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
    Status.ACCEPTED: {Status.HELD},
    Status.REFILED: {Status.HELD},
    Status.FILED: {Status.HELD},
    Status.DUPLICATE: {Status.HELD},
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
    missing = said_to_be_stored.filter(~Exists(its_game.filter(external_id=OuterRef("filed_under"))))

    counting_copy = ReceivedResult.objects.filter(
        status__in=COUNTING, filed_under=OuterRef("claimed_id"), fingerprint=OuterRef("fingerprint")
    )
    set_aside = ReceivedResult.objects.filter(status__in=[Status.HELD, Status.DISCARDED])
    stored = set_aside.filter(
        Exists(its_game.filter(external_id=OuterRef("claimed_id"))), ~Exists(counting_copy)
    )
    for results in (missing, stored):
        yield from (result for result in results.order_by("pk").iterator() if result.report.has_result)
