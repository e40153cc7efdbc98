"""Pickups: players sign up to a named queue, and a full one is drafted. Each call is all or nothing."""

import secrets
from contextlib import AbstractContextManager
from typing import NamedTuple

from django.db import transaction
from more_itertools import unique_everseen

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.db.locks import write_lock
from elefrac_admin.errors import Conflict, Forbidden, NotFound
from matchmaking.core.tier_draft import draft
from matchmaking.models import Pickup, PickupDraft, Trustee
from ratings.models import Player
from ratings.services.ledger.generations import ratings_lock
from ratings.services.players.identities import known_keys, with_aliases
from ratings.services.players.reports import open_accounts
from ratings.services.players.tiers import tiers_of

USUAL_SIDE_SIZE, MAX_SIDE_SIZE = 6, 20
State = Pickup.State
# A moderator on a page has a trustee's rights, and need not be in the pickup.
Caller = Player | Actor


class Identity(NamedTuple):
    player_id: str | None
    discord_id: str | None


def pickups_lock() -> AbstractContextManager[None]:
    return write_lock("pickups")


def find_player(who: Identity, *, create: bool = False) -> Player:
    """Only a player id can make a new account: a Discord id does not say who someone is in the game."""
    if who.player_id is None:
        found = {account.person for account in Player.objects.filter(discord_id=who.discord_id or "")}
        if len(found) > 1:
            raise Conflict("discord_id: several players have this id. Send the player_id instead.")
        if not found:
            raise NotFound("discord_id: no player has this id. Report it with their player_id first.")
        return found.pop()
    keys = known_keys([who.player_id])
    if not keys:
        if not create:
            raise NotFound("player_id: no player has this id.")
        with ratings_lock():
            keys = open_accounts([who.player_id])
    return Player.objects.get(pk=keys[who.player_id]).person


def current_pickup(queue: str) -> Pickup:
    if pickup := Pickup.objects.filter(queue=queue).order_by("pk").last():
        return pickup
    raise NotFound("queue: nobody has been added to a queue of this name.")


def players_in(pickup: Pickup) -> list[Player]:
    """They are in the order in which they came. Accounts that have since been merged hold one seat."""
    sign_ups = pickup.sign_ups.select_related("player__merged_into").order_by("pk")
    return list(unique_everseen(sign_up.player.person for sign_up in sign_ups))[: pickup.seats]


def add(queue: str, player: Player, side_size: int | None = None) -> Pickup:
    """Opens the queue's next pickup if the last one was rolled or cleared, by default at the same size."""
    with pickups_lock():
        pickup = Pickup.objects.filter(queue=queue).order_by("pk").last()
        if pickup is None or pickup.state != State.OPEN:
            usual = pickup.side_size if pickup else USUAL_SIDE_SIZE
            pickup = Pickup.objects.create(queue=queue, side_size=side_size or usual)
        if side_size not in (None, pickup.side_size):
            size = pickup.side_size
            raise Conflict(f"This pickup is {size}v{size}. Clear it first, or use another queue.")
        if player not in (present := players_in(pickup)):
            if len(present) == pickup.seats:
                raise Conflict("This pickup is full. Once it is rolled, the next one opens.")
            pickup.sign_ups.create(player=player)
    return pickup


def remove(pickup: Pickup, player: Player) -> Pickup:
    with pickups_lock():
        pickup.refresh_from_db()
        if pickup.state == State.OPEN:
            pickup.sign_ups.filter(with_aliases([player.pk], "player")).delete()
        elif pickup.state == State.ROLLED and player in players_in(pickup):
            raise Conflict("This pickup has been rolled, so its players are settled.")
    return pickup


def roll(pickup: Pickup, caller: Caller) -> Pickup:
    """Rolling again changes nothing, so two rolls at once make one draft."""
    with pickups_lock():
        pickup.refresh_from_db()
        _require_not_cleared(pickup)
        present = players_in(pickup)
        if isinstance(caller, Player) and caller not in present:
            raise Forbidden("Only someone in a pickup can roll it.")
        if pickup.state == State.OPEN:
            if len(present) < pickup.seats:
                raise Conflict(f"This pickup has {len(present)} of {pickup.seats} players.")
            pickup.state = State.ROLLED
            pickup.save()
            _store_draft(pickup, [player.pk for player in present], [], caller)
    return pickup


def reroll(pickup: Pickup, caller: Caller, replaces: int | None = None) -> Pickup:
    """With the number of the draft that it `replaces`, a repeated request changes nothing."""
    with pickups_lock():
        _require_trustee(caller, "reroll")
        pickup.refresh_from_db()
        _require_not_cleared(pickup)
        earlier = list(pickup.drafts.all())
        if not earlier:
            raise Conflict("This pickup has not been rolled yet.")
        if replaces is not None and replaces > len(earlier):
            raise Conflict(f"This pickup has no draft {replaces}.")
        if replaces in (None, len(earlier)):
            players = [player.pk for player in players_in(pickup)]
            if len(players) < pickup.seats:
                raise Conflict("Two of this pickup's accounts have been merged, so it is a player short.")
            _store_draft(pickup, players, earlier, caller)
    return pickup


def clear(pickup: Pickup, caller: Caller) -> Pickup:
    with pickups_lock():
        _require_trustee(caller, "clear")
        pickup.refresh_from_db()
        if pickup.state != State.CLEARED:
            pickup.state = State.CLEARED
            pickup.save()
            _audit(caller, "Cleared a pickup", pickup)
    return pickup


@transaction.atomic
def set_trustee(actor: Actor, player: Player, *, trusted: bool) -> None:
    if trusted:
        changed = Trustee.objects.get_or_create(player=player)[1]
    else:
        changed = bool(Trustee.objects.filter(with_aliases([player.pk], "player")).delete()[0])
    if changed:
        audit(actor, "Added a trustee" if trusted else "Removed a trustee", player)


def _store_draft(pickup: Pickup, players: list[int], earlier: list[PickupDraft], caller: Caller) -> None:
    seed = secrets.randbits(48)
    made = draft(players, tiers_of(players), seed, [stored.draft for stored in earlier])
    who = {"player": caller} if isinstance(caller, Player) else {"user": caller.user}
    pickup.drafts.create(number=len(earlier) + 1, seed=seed, record=made.to_json(), **who)
    if earlier or isinstance(caller, Actor):
        _audit(caller, "Rerolled a pickup" if earlier else "Rolled a pickup", pickup)


def _audit(caller: Caller, action: str, pickup: Pickup) -> None:
    if isinstance(caller, Player):
        audit(Actor.automatic(), action, pickup, f"Asked for by the trustee with the key {caller.pk}")
    else:
        audit(caller, action, pickup)


def _require_trustee(caller: Caller, verb: str) -> None:
    if (
        isinstance(caller, Player)
        and not Trustee.objects.filter(with_aliases([caller.pk], "player")).exists()
    ):
        raise Forbidden(f"Only a trustee can {verb} a pickup.")


def _require_not_cleared(pickup: Pickup) -> None:
    if pickup.state == State.CLEARED:
        raise Conflict("This pickup was cleared.")
