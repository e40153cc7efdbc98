"""The commands and buttons that come before a game. Each returns what only its caller sees."""

from datetime import timedelta

from elefrac_admin.clock import is_recent
from elefrac_admin.errors import Conflict, NotFound
from matchmaking.discord import messages
from matchmaking.discord.asking import Asker
from matchmaking.discord.marks import pickup_marked
from matchmaking.discord.words import Button, Message, label
from matchmaking.models import Pickup, Queue
from matchmaking.queues import rolling, signing_up
from matchmaking.queues.advancing import advance
from matchmaking.queues.standing import Standing, open_pickup, standing_of

# Those who press Join just as a list fills mean the next game.
JOIN_OUTLASTS_ITS_LIST_BY = timedelta(minutes=2)


def add(asker: Asker, queue: str = "") -> Message:
    first, *others = queues = asker.queues(queue)
    if others:
        return Message("Which queue?", [Button(one.name, "join", [one.pk, 0]) for one in queues])
    return _where_they_stand(asker, signing_up.add(first, asker.player))


def remove(asker: Asker, queue: str = "") -> Message:
    left = []
    for now in _theirs(asker, asker.queues(queue)):
        signing_up.remove(now.pickup, asker.player)
        left.append(f"**{label(now.pickup.queue)}**")
    if not left:
        raise Conflict("You are not signed up. To leave a game that has started, have someone use /sub.")
    return Message(f"You have left {' and '.join(left)}.")


def who(asker: Asker, queue: str = "") -> Message:
    lists = []
    for one in asker.queues(queue):
        pickup = open_pickup(one)
        lists.append((one, messages.about_sign_ups(one, standing_of(pickup) if pickup else None)))
    if len(lists) == 1:
        return lists[0][1]
    buttons = [Button(f"Join {one}", "join", [one.pk, 0]) for one, _ in lists]
    return Message("\n".join(listed.text for _, listed in lists), buttons)


def ready(asker: Asker) -> Message:
    asked = [now.pickup.queue for now in _theirs(asker, asker.queues()) if asker.player in now.asked]
    if not asked:
        raise Conflict("No ready check is waiting for you.")
    for queue in asked:
        pickup = signing_up.confirm(queue, asker.player)
        if pickup.lobby:
            break
    return _where_they_stand(asker, pickup)


def roll(asker: Asker) -> Message:
    theirs = _theirs(asker, asker.queues())
    if not theirs:
        raise Conflict("Only someone who is signed up can roll.")
    fullest = max(theirs, key=lambda now: now.is_full)
    return _where_they_stand(asker, rolling.roll(fullest.pickup, asker.caller))


def press_join(asker: Asker, queue_key: int, mark: int) -> Message:
    queue = _queue_here(asker, queue_key)
    if mark and not _takes_joins(pickup_marked(mark)):
        raise Conflict("That list is over. Use /add to sign up for the next game.")
    return _where_they_stand(asker, signing_up.add(queue, asker.player))


def press_leave(asker: Asker, queue_key: int, mark: int) -> Message:
    if mark and _pickup_here(asker, mark).state != Pickup.State.OPEN:
        raise Conflict("That list is over. If you are signed up for the next game, /remove takes you off.")
    return remove(asker, _queue_here(asker, queue_key).name)


def press_ready(asker: Asker, mark: int) -> Message:
    pickup = _pickup_here(asker, mark)
    advance(pickup.queue)
    pickup.refresh_from_db()
    if pickup.ready_by is None:
        raise Conflict("That ready check is over.")
    if asker.player not in standing_of(pickup).players:
        raise Conflict("This ready check is not for you.")
    return _where_they_stand(asker, signing_up.confirm(pickup.queue, asker.player))


def press_roll(asker: Asker, mark: int) -> Message:
    return _where_they_stand(asker, rolling.roll(_pickup_here(asker, mark), asker.caller))


def _takes_joins(shown: Pickup | None) -> bool:
    if shown and shown.lobby:
        return is_recent(shown.lobby.formed_at, JOIN_OUTLASTS_ITS_LIST_BY)
    return shown is not None and shown.state == Pickup.State.OPEN


def _theirs(asker: Asker, queues: list[Queue]) -> list[Standing]:
    """Gives the pickups that they are signed up for, once any deadline has been kept."""
    for queue in queues:
        advance(queue)
    filling = (standing_of(pickup) for pickup in map(open_pickup, queues) if pickup)
    return [now for now in filling if asker.known_player in now.players + now.waiting]


def _where_they_stand(asker: Asker, pickup: Pickup) -> Message:
    now, queue = standing_of(pickup), f"**{label(pickup.queue)}**"
    if now.game:
        return Message(f"{queue} has its teams. You are on side {now.game.side_of(asker.player.pk)}.")
    if asker.player in now.waiting:
        place = now.waiting.index(asker.player) + 1
        return Message(f"{queue} is full, and you are number {place} in line for the next place.")
    if pickup.ready_by:
        return Message(f"You are ready. {queue} starts once the others are too.")
    return Message(f"You are signed up for {queue}, which has {len(now.players)} of {pickup.seats} players.")


def _queue_here(asker: Asker, key: int) -> Queue:
    if queue := Queue.objects.filter(pk=key, channel_id=asker.channel_id).first():
        return queue
    raise NotFound("That queue is no longer in this channel.")


def _pickup_here(asker: Asker, mark: int) -> Pickup:
    pickup = pickup_marked(mark)
    if pickup is None:
        raise NotFound("That list is no longer known. Use /who to see how the queue stands.")
    _queue_here(asker, pickup.queue_id)
    return pickup
