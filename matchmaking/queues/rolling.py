"""Turns a full pickup into a game, gives that other sides, or calls either off."""

import secrets

from django.utils import timezone

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.errors import Conflict, Forbidden
from matchmaking.lobbies import changing
from matchmaking.lobbies.booking import require_no_game
from matchmaking.lobbies.game import Game, Move, free_match_id
from matchmaking.lobbies.places import server_among
from matchmaking.models import Lobby, Pickup, Queue
from matchmaking.queues.accounts import account_in_use
from matchmaking.queues.splitting import split_again, split_new
from matchmaking.queues.standing import State, draft_number, sign_ups_in, standing_of
from matchmaking.queues.trustees import Caller
from matchmaking.results.claims import require_no_news, standing_claims
from ratings.ledger.generations import ratings_lock
from ratings.players.discord_ids import with_linked
from ratings.players.identities import with_aliases

MAPS_AVOIDED = 2


def open_next(queue: Queue) -> Pickup:
    return queue.pickups.create(mode=queue.mode, side_size=queue.side_size, split=queue.split)


def start_game(pickup: Pickup, caller: Caller) -> None:
    """Those who were waiting go on to the queue's next pickup. Hold `ratings_lock`."""
    queue, sign_ups = pickup.queue, sign_ups_in(pickup)
    players = [sign_up.player.person_key for sign_up in sign_ups[: pickup.seats]]
    pickup.state, pickup.filled_at, pickup.ready_by = State.ROLLED, None, None
    pickup.save(update_fields=["state", "filled_at", "ready_by"])
    if sign_ups[pickup.seats :]:
        pickup.sign_ups.exclude(with_aliases(players, "player")).update(pickup=open_next(queue))
    lobby = Lobby(
        external_id=free_match_id(f"pickup-{pickup.pk}"),
        mode=pickup.mode,
        formed_at=timezone.now(),
        server=server_among(caller.by),
        map=_draw_map(queue),
        is_exclusive=queue.starts_when_full,
    )
    split_new(pickup, lobby, players, caller)
    pickup.lobby = lobby
    pickup.save(update_fields=["lobby"])


def roll(pickup: Pickup, caller: Caller) -> Pickup:
    """Two rolls at once make one game. Staff and trustees can cut a ready check short."""
    with ratings_lock():
        pickup.refresh_from_db()
        now = standing_of(pickup)
        _require_not_cleared(now.state)
        if caller.player and account_in_use(caller.player) not in now.players:
            raise Forbidden("Only someone in a pickup can roll it.")
        if now.state == State.OPEN:
            if not now.is_full:
                raise Conflict(f"This pickup has {len(now.players)} of {pickup.seats} players.")
            if now.asked and not caller.is_trusted:
                raise Conflict("This pickup starts by itself, once everyone has answered its ready check.")
            require_no_game([player.pk for player in now.players], is_exclusive=pickup.queue.starts_when_full)
            start_game(pickup, caller)
            if isinstance(caller.by, Actor):
                _audit(caller, "Rolled a pickup", pickup)
    return pickup


def reroll(pickup: Pickup, caller: Caller, replaces: int | None = None, seen: str | None = None) -> str:
    """Returns why the sides stay as they are, if they do.

    With the number of the draft that it `replaces`, a repeated request changes nothing. `seen` is the
    `news_of` its game that a page showed.
    """
    with ratings_lock():
        caller.require_trust("reroll a pickup")
        pickup.refresh_from_db()
        now, number = standing_of(pickup), draft_number(pickup)
        if now.game and replaces is not None and replaces < number:
            return now.game.lobby.changes.filter(kind=Move.REROLL)[replaces - 1].reason
        _require_not_cleared(now.state)
        if now.game is None:
            raise Conflict("This pickup has no game to reroll.")
        if replaces is not None and replaces > number:
            raise Conflict(f"This pickup has no draft {replaces}.")
        now.game.require(Move.REROLL)
        require_no_news(now.game.lobby, seen)
        _require_no_stake(now.game, caller)
        _audit(caller, "Rerolled a pickup", pickup)
        return split_again(pickup, now.game, caller)


def clear(pickup: Pickup, caller: Caller) -> Pickup:
    """A pickup that has been played stays as it is."""
    with ratings_lock():
        caller.require_trust("clear a pickup")
        pickup.refresh_from_db()
        now = standing_of(pickup)
        if now.game and now.game.allows(Move.CANCEL):
            _require_no_stake(now.game, caller)
            changing.cancel(caller.by, now.game.lobby, "Its pickup was cleared.")
        elif now.game is None and now.state != State.CLEARED:
            pickup.state, pickup.filled_at, pickup.ready_by = State.CLEARED, None, None
            pickup.save()
        else:
            return pickup
        _audit(caller, "Cleared a pickup", pickup)
    return pickup


def _require_no_stake(game: Game, caller: Caller) -> None:
    """A reroll or a call-off sets the claims aside, and so would let a trustee escape their own loss."""
    if caller.player and with_linked([caller.player.pk]) & set(game.people) and standing_claims(game.lobby):
        raise Forbidden(
            "A result has been reported for this game, and you played in it. "
            "Ask another trustee or a moderator."
        )


def _draw_map(queue: Queue) -> str:
    """A small pool avoids as many of the last maps as it can."""
    if not queue.maps:
        return ""
    games = queue.pickups.exclude(lobby=None).order_by("-pk")
    avoided = list(games.values_list("lobby__map", flat=True)[:MAPS_AVOIDED])
    while not (fresh := [name for name in queue.maps if name not in avoided]):
        avoided.pop()
    return secrets.choice(fresh)


def _audit(caller: Caller, action: str, pickup: Pickup) -> None:
    if caller.player:
        audit(Actor.automatic(), action, pickup, f"Asked for by the trustee with the key {caller.player.pk}")
    elif isinstance(caller.by, Actor):
        audit(caller.by, action, pickup)


def _require_not_cleared(state: State) -> None:
    if state == State.CLEARED:
        raise Conflict("This pickup was cleared.")
