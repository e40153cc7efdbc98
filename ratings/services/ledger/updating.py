"""When the live ratings take in a change of facts: at once, in a short replay, or in a recalculation."""

import time

from django.db.models import QuerySet

from elefrac_admin.audit.services import Actor
from elefrac_admin.jobs.queue import start_job
from elefrac_admin.jobs.reporting import Progress, unobserved
from ratings.models import Generation, StaleKills, StaleMark
from ratings.services.facts.changes import (
    MOST_MATCHES_IN_PLACE,
    Touched,
    mark_stale,
    rate_at_once,
    take_in_marks,
)
from ratings.services.kills.ledger import replay_kills
from ratings.services.ledger.generations import ratings_lock
from ratings.services.ledger.recalculation import recalculate

MOST_KILLS_IN_PLACE, MOST_KILLS_IN_A_REQUEST = 50_000, 5000
LULL_SECONDS, LONGEST_WAIT_SECONDS = 1.0, 30.0


def take_in(touched: Touched, reason: str) -> None:
    """For a game server's request, under the lock: rates at once if it can, and queues a replay if not."""
    if not all([rate_at_once(touched), replay_kills(MOST_KILLS_IN_A_REQUEST)]):
        request_catch_up(reason)


def settle(touched: Touched, reason: str) -> None:
    """For a change made on a page, under the lock: replays now if that is quick, and queues it if not."""
    mark_stale(touched)
    if not all([_replay_in_place() is not None, replay_kills(MOST_KILLS_IN_PLACE)]):
        request_catch_up(reason)


def is_behind() -> bool:
    return _live_marks().exists() or StaleKills.objects.exists()


def request_catch_up(reason: str) -> None:
    """Queues a replay if one is needed and none is under way."""
    if is_behind():
        start_job("catch_up", Actor.automatic(), reason=reason)


def wait_for_a_lull(progress: Progress) -> None:
    """Lets a burst of late results finish, so that one replay serves them all."""
    progress("Waiting for more results")
    deadline, seen = time.monotonic() + LONGEST_WAIT_SECONDS, 0
    while seen != (seen := _live_marks().count()) and time.monotonic() < deadline:
        time.sleep(LULL_SECONDS)


def catch_up(progress: Progress = unobserved) -> int:
    """Takes in every marked change. Returns how many matches were replayed."""
    progress("Rating")
    replayed = catch_up_if_quick()
    return recalculate(progress).matches if replayed is None else replayed


def catch_up_if_quick() -> int | None:
    """`None` if that takes a recalculation."""
    with ratings_lock():
        replay_kills()
        return _replay_in_place()


def _live_marks() -> QuerySet[StaleMark]:
    return StaleMark.objects.filter(generation__state=Generation.State.LIVE)


def _replay_in_place() -> int | None:
    return take_in_marks(Generation.live(), MOST_MATCHES_IN_PLACE)
