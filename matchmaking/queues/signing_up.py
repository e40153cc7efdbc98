"""What a player can do in a queue. Each call is all or nothing, and a repeat of it is harmless."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.clock import is_recent
from elefrac_admin.db.prepared import prepared
from elefrac_admin.errors import Conflict
from matchmaking.lobbies.booking import games_holding
from matchmaking.models import Lobby, Pickup, Queue, SignUp
from matchmaking.queues.accounts import account_in_use
from matchmaking.queues.advancing import advance, catch_up
from matchmaking.queues.bans import require_no_ban
from matchmaking.queues.rolling import clear, open_next
from matchmaking.queues.standing import State, open_pickup, standing_of
from matchmaking.queues.trustees import Caller
from matchmaking.results.claims import require_no_news
from ratings.ledger.generations import ratings_lock
from ratings.models import Player
from ratings.players.discord_ids import with_linked
from ratings.players.finding import find_or_add_player
from ratings.players.identities import with_aliases

# For so long, the sign-up that started a game can be repeated without a refusal.
RETRIES_END_AFTER = timedelta(minutes=1)


def add(queue: Queue, player: Player) -> Pickup:
    """Returns the pickup that they are now in. Signing up again shows that they are still there."""
    with ratings_lock():
        catch_up(queue)
        if queue.is_closed:
            raise Conflict(f"The queue {queue} is closed.")
        require_no_ban(player)
        player = account_in_use(player)
        if queue.starts_when_full and (lobby := games_holding([player.pk]).get(player.pk)):
            if started := _just_started_by(player, queue, lobby):
                return started
            raise Conflict(f"{player} is in the game {lobby}, which has no result yet.")

        pickup = open_pickup(queue) or open_next(queue)
        if not _note_seen(pickup, player):
            if not queue.starts_when_full and standing_of(pickup).is_full:
                raise Conflict("This pickup is full. Once it is rolled, the next one opens.")
            pickup.sign_ups.create(player=player)
        return _after_advancing(pickup, player)


def confirm(queue: Queue, player: Player) -> Pickup:
    """Answers a ready check, and returns the pickup that they are now in."""
    with ratings_lock():
        catch_up(queue)
        player = account_in_use(player)
        if (pickup := open_pickup(queue)) and _note_seen(pickup, player):
            return _after_advancing(pickup, player)
        lobby = games_holding([player.pk]).get(player.pk)
        if lobby and (playing := queue.pickups.filter(lobby=lobby).first()):
            return playing
        raise Conflict(f"{player} has no place in this queue, and may have missed its ready check.")


def remove(pickup: Pickup, player: Player) -> Pickup:
    with ratings_lock():
        catch_up(pickup.queue)
        pickup.refresh_from_db()
        player = account_in_use(player)
        if pickup.state == State.OPEN:
            SignUp.objects.filter(pk__in=_sign_ups_of(with_linked([player.pk]), pickup.pk)).delete()
            advance(pickup.queue)
            pickup.refresh_from_db()
        elif (game := standing_of(pickup).game) and game.is_open and player.pk in game.people:
            raise Conflict("This pickup has been rolled, so its players are settled.")
    return pickup


def add_by_hand(actor: Actor, queue: Queue, player_ids: Sequence[str]) -> None:
    with ratings_lock():
        for player in [find_or_add_player(player_id, None) for player_id in player_ids]:
            audit(actor, f"Added to {add(queue, player)}", player)


def confirm_by_hand(actor: Actor, pickup: Pickup, player: Player) -> None:
    with ratings_lock():
        confirm(pickup.queue, player)
        audit(actor, f"Marked as ready for {pickup}", player)


def remove_by_hand(actor: Actor, pickup: Pickup, player: Player) -> None:
    """Someone who was waiting on the page that showed `pickup` may have gone on to the next one."""
    with ratings_lock():
        catch_up(pickup.queue)
        filling = open_pickup(pickup.queue)
        if filling and _sign_ups_of(with_linked([player.pk]), filling.pk):
            audit(actor, f"Removed from {remove(filling, player)}", player)
        elif lobby := games_holding([player.pk]).get(player.pk):
            raise Conflict(f"{player} is in the game {lobby} now. Take them out on that game's page.")
        else:
            raise Conflict(f"{player} is no longer signed up.")


def clear_by_hand(actor: Actor, pickup: Pickup, as_seen: str | None, news_seen: str | None = None) -> None:
    """`as_seen` is the state that the page showed, so that clearing a list never calls off a game."""
    with ratings_lock():
        pickup.refresh_from_db()
        now = standing_of(pickup)
        if now.game and now.state == State.ROLLED and (as_seen == State.OPEN or not now.game.is_open):
            what = "become a game" if now.game.is_open else "been played"
            raise Conflict(f"This pickup has {what} since you opened the page, so nothing was cleared.")
        if now.game and now.game.is_open:
            require_no_news(now.game.lobby, news_seen)
        clear(pickup, Caller(actor))


def _note_seen(pickup: Pickup, player: Player) -> bool:
    """Returns whether they are signed up for it."""
    if theirs := _sign_ups_of(with_linked([player.pk]), pickup.pk):
        SignUp.objects.filter(pk__in=theirs).update(seen_at=timezone.now())
    return bool(theirs)


def _after_advancing(pickup: Pickup, player: Player) -> Pickup:
    if (filling := advance(pickup.queue)) and filling.pk == pickup.pk:
        return filling
    theirs = _pickups_of([player.pk], pickup.queue_id, earliest=pickup.pk)
    return theirs[-1] if theirs else Pickup.objects.get(pk=pickup.pk)


def _just_started_by(player: Player, queue: Queue, lobby: Lobby) -> Pickup | None:
    pickup = queue.pickups.filter(lobby=lobby).first()
    last = pickup.sign_ups.order_by("seen_at", "pk").last() if pickup else None
    is_retry = last and last.player.person == player and is_recent(last.seen_at, RETRIES_END_AFTER)
    return pickup if is_retry else None


@prepared
def _sign_ups_of(people: Collection[int], pickup: int) -> QuerySet[SignUp, int]:
    return SignUp.objects.filter(with_aliases(people, "player"), pickup=pickup).values_list("pk", flat=True)


@prepared
def _pickups_of(people: Collection[int], queue: int, earliest: int) -> QuerySet[Pickup]:
    theirs = Pickup.objects.filter(with_aliases(people, "sign_ups__player"), queue=queue, pk__gte=earliest)
    return theirs.select_related("queue", "lobby").order_by("pk")
