"""Makes queues, finds them, and changes their settings."""

from typing import Any

from django.db.models import QuerySet
from more_itertools import first

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from elefrac_admin.db.prepared import prepared
from elefrac_admin.errors import Conflict, NotFound, Refusal
from elefrac_admin.names import folded_name
from matchmaking.core.splits import MAX_PLAYERS
from matchmaking.models import Queue
from matchmaking.models.queues import Splitter
from matchmaking.queues.advancing import advance
from matchmaking.queues.rolling import open_next
from matchmaking.queues.standing import State, open_pickup
from ratings.core.labels import LabelKind
from ratings.core.records import has_sides
from ratings.ledger.generations import ratings_lock
from ratings.models import is_balanced, mode_label
from ratings.modes.editing import find_mode
from ratings.modes.erased_labels import StandIns
from ratings.modes.popularity import usual_mode

USUAL_SIDE_SIZE, MAX_SIDE_SIZE = 6, MAX_PLAYERS // 2


def find_queue(name: str) -> Queue:
    if queue := first(_queues_called(_present_name(name)), None):
        return queue
    raise NotFound("queue: there is no queue of this name.")


def add_queue(actor: Actor, name: str, **settings: Any) -> Queue:
    """Settings that are empty get their defaults. Adding the same queue again changes nothing."""
    given = {field: value for field, value in settings.items() if value not in (None, "")}
    with ratings_lock():
        same = Queue.objects.filter(name=name).first()
        if same and all(getattr(same, field) == value for field, value in given.items()):
            return same
        _require_free_name(name)
        queue = _store(Queue(name=name, **{"mode": mode_for(name)} | given))
        open_next(queue)
        audit(actor, "Added a queue", queue)
    return queue


def edit_queue(actor: Actor, queue: Queue, **settings: Any) -> None:
    """The pickup that is filling follows the new settings. Closing a queue ends its sign-ups."""
    with ratings_lock():
        queue.refresh_from_db()
        changed = {field: value for field, value in settings.items() if getattr(queue, field) != value}
        if not changed:
            return
        if "name" in changed:
            _require_free_name(changed["name"], but_for=queue)
        for field, value in changed.items():
            setattr(queue, field, value)
        _store(queue)
        filling = queue.pickups.filter(state=State.OPEN)
        filling.update(mode=queue.mode, side_size=queue.side_size, split=queue.split)
        if changed.keys() & {"side_size", "starts_when_full", "ready_minutes", "is_closed"}:
            filling.update(filled_at=None, ready_by=None)
        if queue.is_closed:
            filling.update(state=State.CLEARED)
        audit(actor, "Changed a queue", queue, ", ".join(changed).replace("_", " ").capitalize())
        advance(queue)


def queue_for_bot(name: str, **settings: Any) -> Queue:
    """A bot makes a queue by naming it, and can change one that starts on `roll` between its pickups."""
    asked = {field: value for field, value in settings.items() if value}
    with ratings_lock():
        name = _present_name(name)
        queue = first(_queues_called(name), None)
        if queue is None:
            usual = {"mode": mode_for(name), "side_size": USUAL_SIDE_SIZE, "split": Splitter.TIER_DRAFT}
            return _store(Queue(name=name, starts_when_full=False, **usual | asked))
        if all(getattr(queue, field) == value for field, value in asked.items()):
            return queue
        if queue.starts_when_full or open_pickup(queue):
            size, how = queue.side_size, queue.get_split_display().lower()
            remedy = "Staff can change that on its page" if queue.starts_when_full else "Clear it first"
            raise Conflict(
                f"This pickup is {size}v{size} {mode_label(queue.mode)}, split by {how}. {remedy}, "
                "or use another queue."
            )
        for field, value in asked.items():
            setattr(queue, field, value)
        return _store(queue)


def mode_for(name: str) -> str:
    namesake = find_mode(name)
    return namesake if namesake and has_sides(namesake) else usual_mode()


def _store(queue: Queue) -> Queue:
    if not 1 <= queue.side_size <= MAX_SIDE_SIZE:
        raise Refusal(f"A side has 1 to {MAX_SIDE_SIZE} players.")
    if not has_sides(queue.mode) or (queue.split == Splitter.BALANCER and not is_balanced(queue.mode)):
        raise Refusal(
            f"mode: {mode_label(queue.mode)} is never split by {queue.get_split_display().lower()}."
        )
    channel = queue.channel_id
    if channel and not (channel.isascii() and channel.isdecimal() and len(channel) <= 20):
        raise Refusal("A channel's id is a number. In Discord, right-click the channel and copy its id.")
    queue.save()
    return queue


def _require_free_name(name: str, but_for: Queue | None = None) -> None:
    if not (0 < len(name) <= MAX_TEXT_LENGTH and name.isprintable() and name == name.strip()):
        raise Refusal(f"Name the queue in 1 to {MAX_TEXT_LENGTH} characters, on one line.")
    for other in Queue.objects.all():
        if other != but_for and folded_name(other.name) == folded_name(name):
            raise Refusal(f"There is a queue called {other} already. Change its settings on its page.")


def _present_name(queue: str) -> str:
    """A bot goes on using a name that an erasure has replaced."""
    return StandIns.stored().relabel(LabelKind.QUEUE, queue)


@prepared
def _queues_called(name: str) -> QuerySet[Queue]:
    return Queue.objects.filter(name=name)
