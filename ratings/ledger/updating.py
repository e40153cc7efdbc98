"""Keeps the live ratings in step with the facts.

There are two ways: replay the `Tail` that a change reaches in place, or `recalculate` a new generation.
The functions here differ only in how long their caller can wait.
"""

import time

from django.db.models import QuerySet

from elefrac_admin.audit.services import Actor
from elefrac_admin.jobs.queue import start_job
from elefrac_admin.jobs.reporting import Progress, unobserved
from ratings.ledger.changes import Touched, leave_marks, mark_stale
from ratings.ledger.generations import ratings_lock
from ratings.ledger.recalculation import recalculate
from ratings.ledger.signals import catching_up
from ratings.ledger.tail import Tail, replay_marked_tail
from ratings.models import Generation, StaleKills, StaleMark

# These limit the work of the features that follow the ledger, such as the kills that are rated again.
MOST_ROWS_IN_PLACE, MOST_ROWS_IN_A_REQUEST = 50_000, 5000
LULL_SECONDS, LONGEST_WAIT_SECONDS = 1.0, 30.0


def rate_if_latest(touched: Touched, reason: str) -> None:
    """A game server cannot wait, so anything more than a latest result is left to a job. Hold the lock."""
    if touched.matches or touched.players:
        generations = Generation.objects.exclude(state=Generation.State.RETIRED).select_related("rule_set")
        live, *building = generations.order_by("-state")
        tail = Tail.of_latest(live, touched)
        if tail:
            Generation.note_a_change()
            leave_marks(touched, building)
            tail.replay()
        else:
            mark_stale(touched)
            queue_replay(reason)
    catching_up.send(Generation, most_rows=MOST_ROWS_IN_A_REQUEST, reason=reason)


def rate_if_quick(touched: Touched, reason: str) -> None:
    """A page can wait for a short replay, and leaves a long one to a job. Hold the lock."""
    mark_stale(touched)
    if replay_marked_tail(Generation.live()) is None:
        queue_replay(reason)
    catching_up.send(Generation, most_rows=MOST_ROWS_IN_PLACE, reason=reason)


def rate_waiting_changes(progress: Progress = unobserved) -> int:
    """A job or a command waits for as long as it takes. Returns how many matches were replayed."""
    progress("Rating")
    replayed = rate_waiting_changes_in_place()
    return recalculate(progress).matches if replayed is None else replayed


def rate_waiting_changes_in_place() -> int | None:
    """Returns `None` if they need a recalculation."""
    with ratings_lock():
        catching_up.send(Generation, most_rows=None, reason="")
        return replay_marked_tail(Generation.live())


def has_waiting_changes() -> bool:
    return _live_marks().exists() or StaleKills.objects.exists()


def queue_replay(reason: str) -> None:
    """Queues a job only if one is needed and none is under way."""
    if has_waiting_changes():
        start_job("replay", Actor.automatic(), reason=reason)


def wait_for_a_lull(progress: Progress) -> None:
    """Lets a burst of late results finish, so that one replay serves them all."""
    progress("Waiting for more results")
    deadline, seen = time.monotonic() + LONGEST_WAIT_SECONDS, 0
    while time.monotonic() < deadline:
        marks = _live_marks().count()
        if marks == seen:
            return
        seen = marks
        time.sleep(LULL_SECONDS)


def _live_marks() -> QuerySet[StaleMark]:
    return StaleMark.objects.filter(generation__state=Generation.State.LIVE)
