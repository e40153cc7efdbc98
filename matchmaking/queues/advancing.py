"""Moves a queue that starts when full on, after any change and as its deadlines pass.

1. Whoever has missed the ready check is dropped, and so is a sign-up that has expired. A check that
   never reached its Discord channel drops nobody, and begins again.
2. A pickup that has just filled asks those who have not been seen lately whether they are ready.
3. A full pickup with nobody left to answer becomes a game, and those who waited start the next one.

Each step goes by stored times, so it does not matter who takes it, or how late.
"""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Min, QuerySet
from django.utils import timezone

from elefrac_admin.clock import LEEWAY
from elefrac_admin.db.prepared import prepared
from matchmaking.lobbies.booking import games_holding
from matchmaking.models import DiscordApp, MissedCheck, OutgoingMessage, Pickup, Queue, SignUp
from matchmaking.queues.rolling import start_game
from matchmaking.queues.standing import State, open_pickup, sign_ups_in, unanswered
from matchmaking.queues.trustees import Caller
from ratings.ledger.generations import ratings_lock
from ratings.players.discord_ids import with_linked
from ratings.players.identities import with_aliases

# A ready check that is shown later than this gets its full time from then on.
SHOWN_LATE_AFTER = timedelta(seconds=15)


def advance(queue: Queue) -> Pickup | None:
    """Returns the pickup at which it stopped, if any. Hold `ratings_lock`."""
    while queue.starts_when_full and (pickup := open_pickup(queue)):
        now = timezone.now()
        _pass_deadlines(pickup, now)
        sign_ups = _without_those_in_a_game(pickup)
        if len(sign_ups) < pickup.seats:
            _set_ready_check(pickup, None)
            return pickup
        # A check that seems to have begun in the future would outlast a clock that was set back.
        if queue.ready_minutes and (pickup.filled_at is None or pickup.filled_at > now + LEEWAY):
            _set_ready_check(pickup, now)
        if unanswered(pickup, sign_ups):
            return pickup
        start_game(pickup, Caller())
    return None


def catch_up(queue: Queue) -> None:
    """A deadline that has passed holds, even if nothing has acted on it yet. Hold `ratings_lock`."""
    queue.refresh_from_db()
    pickup = open_pickup(queue)
    if pickup and (pickup.ready_by or _last_seen_by(pickup.pk, timezone.now() - queue.sign_ups_last)):
        advance(queue)


def advance_what_is_due() -> None:
    """It is called every few seconds, so it takes the lock only for a deadline that has passed."""
    now = timezone.now()
    running = Pickup.objects.filter(state=State.OPEN, queue__starts_when_full=True).select_related("queue")
    for pickup in running.annotate(oldest=Min("sign_ups__seen_at")):
        deadline = pickup.ready_by or (pickup.oldest and pickup.oldest + pickup.queue.sign_ups_last)
        if deadline and deadline <= now:
            _advance_afresh(pickup.queue)


def advance_all() -> None:
    """A merge, or its undo, changes how many people a pickup has without telling its queue."""
    waiting = Pickup.objects.filter(state=State.OPEN, sign_ups__isnull=False).values("queue")
    for queue in Queue.objects.filter(starts_when_full=True, pk__in=waiting):
        _advance_afresh(queue)


def end_sign_ups(people: Collection[int]) -> None:
    """Takes these people out of every queue. Hold `ratings_lock`."""
    if not (rows := _sign_ups_in_every_queue()):
        return
    people = with_linked(people)
    ending = {key: queue for key, account, person, queue in rows if (person or account) in people}
    if ending:
        SignUp.objects.filter(pk__in=ending).delete()
        for queue in Queue.objects.filter(pk__in=ending.values()).order_by("pk"):
            advance(queue)


def note_check_shown(pickup: Pickup, began_at: int) -> None:
    """Call it when a ready check has reached its channel. `began_at` is its `check_began_at`."""
    now = timezone.now()
    if pickup.filled_at and pickup.check_began_at == began_at and now - pickup.filled_at > SHOWN_LATE_AFTER:
        still_running = Pickup.objects.filter(pk=pickup.pk, filled_at=pickup.filled_at)
        still_running.update(ready_by=now + timedelta(minutes=pickup.queue.ready_minutes))


def _advance_afresh(queue: Queue) -> None:
    with ratings_lock():
        queue.refresh_from_db()
        advance(queue)


def _pass_deadlines(pickup: Pickup, now: datetime) -> None:
    if pickup.ready_by and pickup.ready_by <= now:
        silent = unanswered(pickup, sign_ups_in(pickup)) if _was_check_shown(pickup) else []
        missing = [sign_up.player for sign_up in silent]
        MissedCheck.objects.bulk_create(
            MissedCheck(pickup=pickup, player=player, at=pickup.ready_by) for player in missing
        )
        _drop(pickup, [player.person_key for player in missing])
        _set_ready_check(pickup, None)
    # Nobody's sign-up expires while they are being asked whether they are ready.
    if pickup.ready_by is None and (expired := _last_seen_by(pickup.pk, now - pickup.queue.sign_ups_last)):
        SignUp.objects.filter(pk__in=expired).delete()


def _was_check_shown(pickup: Pickup) -> bool:
    """Outside Discord, it is for a bot or a moderator to ask the players."""
    if not (pickup.queue.channel_id and DiscordApp.objects.exists()):
        return True
    checks = OutgoingMessage.objects.filter(pickup=pickup, kind=OutgoingMessage.Kind.READY_CHECK)
    return checks.filter(subject=pickup.check_began_at or 0).exclude(posted_at=None).exists()


def _without_those_in_a_game(pickup: Pickup) -> list[SignUp]:
    """Entering a game ends a sign-up, but a merge, a link, a take-back or new settings can leave one."""
    sign_ups = sign_ups_in(pickup)
    people = [sign_up.player.person_key for sign_up in sign_ups]
    if len(people) >= pickup.seats and (busy := games_holding(with_linked(people))):
        _drop(pickup, busy)
        return sign_ups_in(pickup)
    return sign_ups


def _drop(pickup: Pickup, people: Collection[int]) -> None:
    pickup.sign_ups.filter(with_aliases(with_linked(people), "player")).delete()


def _set_ready_check(pickup: Pickup, since: datetime | None) -> None:
    if pickup.filled_at != since:
        pickup.filled_at = since
        pickup.ready_by = since and since + timedelta(minutes=pickup.queue.ready_minutes)
        pickup.save(update_fields=["filled_at", "ready_by"])


@prepared
def _sign_ups_in_every_queue() -> QuerySet[SignUp, Any]:
    current = SignUp.objects.filter(pickup__state=State.OPEN)
    return current.values_list("pk", "player", "player__merged_into", "pickup__queue")


@prepared
def _last_seen_by(pickup: int, moment: datetime) -> QuerySet[SignUp, int]:
    return SignUp.objects.filter(pickup=pickup, seen_at__lte=moment).values_list("pk", flat=True)
