"""Pickups: players sign up to a named queue, and a full one is drafted. Each call is all or nothing.

A sign-up may open an account and a roll makes a lobby, so pickups share the lock that those take.
"""

import secrets
from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone
from more_itertools import unique_everseen

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.errors import Conflict, Forbidden, NotFound, Refusal
from matchmaking.core.tier_draft import Draft, draft
from matchmaking.lobbies import changing
from matchmaking.lobbies.forming import balance_and_store
from matchmaking.lobbies.places import Requester, free_match_id, places_in, state_of
from matchmaking.lobbies.places import State as LobbyState
from matchmaking.lobbies.storage import NewLobby, store_lobbies
from matchmaking.models import ApiKey, Lobby, Pickup, PickupDraft, SignUp, Trustee
from ratings.core.labels import LabelKind
from ratings.core.records import has_sides
from ratings.ledger.generations import ratings_lock
from ratings.models import Generation, Player, is_balanced, mode_label
from ratings.modes.erased_labels import StandIns
from ratings.players.identities import with_aliases
from ratings.players.tiers import tiers_of

USUAL_SIDE_SIZE, MAX_SIDE_SIZE = 6, 20
State = Pickup.State
# A moderator on a page has a trustee's rights, and need not be in the pickup.
Caller = Player | Actor


def current_pickup(queue: str) -> Pickup:
    if pickup := Pickup.objects.filter(queue=_present_name(queue)).order_by("pk").last():
        return pickup
    raise NotFound("queue: nobody has been added to a queue of this name.")


def players_in(pickup: Pickup) -> list[Player]:
    """The players are in the order in which they came. Accounts that have since been merged hold one seat."""
    sign_ups = pickup.sign_ups.select_related("player__merged_into").order_by("pk")
    return list(unique_everseen(sign_up.player.person for sign_up in sign_ups))[: pickup.seats]


def add(
    queue: str,
    player: Player,
    side_size: int | None = None,
    mode: str | None = None,
    split: str | None = None,
) -> Pickup:
    """Opens the queue's next pickup if the last one was rolled or cleared, by default with its settings."""
    settings = {"side_size": side_size, "mode": mode, "split": split}
    asked = {name: value for name, value in settings.items() if value}
    with ratings_lock():
        queue = _present_name(queue)
        pickup = Pickup.objects.filter(queue=queue).order_by("pk").last()
        if pickup is None or pickup.state != State.OPEN:
            usual = {"side_size": USUAL_SIDE_SIZE}
            if pickup:
                usual = {name: getattr(pickup, name) for name in settings}
            pickup = Pickup.objects.create(queue=queue, **usual | asked)
            _require_splittable(pickup)
        if any(getattr(pickup, name) != value for name, value in asked.items()):
            size, how = pickup.side_size, pickup.get_split_display().lower()
            raise Conflict(
                f"This pickup is {size}v{size} {mode_label(pickup.mode)}, split by {how}. Clear it first, "
                "or use another queue."
            )
        present = players_in(pickup)
        if player not in present:
            if len(present) == pickup.seats:
                raise Conflict("This pickup is full. Once it is rolled, the next one opens.")
            pickup.sign_ups.create(player=player)
    return pickup


def configure(actor: Actor, pickup: Pickup, mode: str, split: str) -> None:
    with ratings_lock():
        pickup.refresh_from_db()
        if pickup.state != State.OPEN:
            raise Conflict("This pickup is no longer open. Change the queue's next one instead.")
        pickup.mode, pickup.split = mode, split
        _require_splittable(pickup)
        pickup.save()
        audit(actor, "Changed a pickup queue", pickup, f"{mode_label(mode)}; {pickup.get_split_display()}")


def remove(pickup: Pickup, player: Player) -> Pickup:
    with ratings_lock():
        pickup.refresh_from_db()
        if pickup.state == State.OPEN:
            pickup.sign_ups.filter(with_aliases([player.pk], "player")).delete()
        elif pickup.state == State.ROLLED and player in players_in(pickup):
            raise Conflict("This pickup has been rolled, so its players are settled.")
    return pickup


def add_by_hand(actor: Actor, queue: str, players: Sequence[Player], side_size: int | None) -> Pickup:
    with ratings_lock():
        for player in players:
            pickup = add(queue, player, side_size)
            audit(actor, f"Added to {pickup}", player)
    return pickup


def remove_by_hand(actor: Actor, pickup: Pickup, player: Player) -> None:
    with ratings_lock():
        remove(pickup, player)
        audit(actor, f"Removed from {pickup}", player)


def roll(pickup: Pickup, caller: Caller, server: ApiKey | None = None) -> Pickup:
    """Rolling again changes nothing, so two rolls at once make one draft."""
    with ratings_lock():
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
            keys = [player.pk for player in present]
            SignUp.objects.filter(with_aliases(keys, "player"), pickup__state=State.OPEN).delete()
            _split(pickup, keys, [], caller, server)
    return pickup


def reroll(
    pickup: Pickup, caller: Caller, replaces: int | None = None, server: ApiKey | None = None
) -> Pickup:
    """With the number of the draft that it `replaces`, a repeated request changes nothing."""
    with ratings_lock():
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
            _split(pickup, players, earlier, caller, server)
    return pickup


def clear(pickup: Pickup, caller: Caller, server: ApiKey | None = None) -> Pickup:
    with ratings_lock():
        _require_trustee(caller, "clear")
        pickup.refresh_from_db()
        if pickup.state != State.CLEARED:
            pickup.state = State.CLEARED
            pickup.save()
            _audit(caller, "Cleared a pickup", pickup)
            if pickup.lobby and state_of(pickup.lobby) == LobbyState.OPEN:
                changing.cancel(_requester(caller, server), pickup.lobby, "Its pickup was cleared.")
    return pickup


@transaction.atomic
def set_trustee(actor: Actor, player: Player, *, trusted: bool) -> None:
    if trusted:
        changed = Trustee.objects.get_or_create(player=player)[1]
    else:
        changed = bool(Trustee.objects.filter(with_aliases([player.pk], "player")).delete()[0])
    if changed:
        audit(actor, "Added a trustee" if trusted else "Removed a trustee", player)


def _split(
    pickup: Pickup, players: list[int], earlier: list[PickupDraft], caller: Caller, server: ApiKey | None
) -> None:
    """Makes the pickup's lobby, or gives it other sides."""
    seed, made, lobby = secrets.randbits(48), Draft(()), pickup.lobby
    if lobby:
        changing.require_open(lobby)
        players = [place.player for place in places_in(lobby)]
    if pickup.split == Pickup.Splitter.TIER_DRAFT:
        if not players or len(players) % 2:
            raise Conflict("A draft needs an even number of players, and this pickup's lobby has changed.")
        made = draft(players, tiers_of(players), seed, [stored.draft for stored in earlier])

    if lobby is None:
        pickup.lobby = Lobby(
            external_id=free_match_id(f"pickup-{pickup.pk}"),
            mode=pickup.mode,
            formed_at=timezone.now(),
            server=server,
        )
        solos = [[player] for player in players]
        if made.picks:
            store_lobbies([NewLobby(pickup.lobby, solos, None, made.team(1))], Generation.live().rule_set)
        else:
            _require_splittable(pickup)
            balance_and_store(pickup.lobby, solos)
        pickup.save()
    elif made.picks:
        changing.set_sides(_requester(caller, server), lobby, places_in(lobby), made.team(1))
    else:
        changing.reroll(_requester(caller, server), lobby)
    who = {"player": caller} if isinstance(caller, Player) else {"user": caller.user}
    pickup.drafts.create(number=len(earlier) + 1, seed=seed, record=made.to_json(), **who)
    if earlier or isinstance(caller, Actor):
        _audit(caller, "Rerolled a pickup" if earlier else "Rolled a pickup", pickup)


def _requester(caller: Caller, server: ApiKey | None) -> Requester:
    return caller if isinstance(caller, Actor) else server


def _require_splittable(pickup: Pickup) -> None:
    by_balancer = pickup.split == Pickup.Splitter.BALANCER
    if not has_sides(pickup.mode) or (by_balancer and not is_balanced(pickup.mode)):
        how = pickup.get_split_display().lower()
        raise Refusal(f"mode: {mode_label(pickup.mode)} is never split by {how}.")


def _audit(caller: Caller, action: str, pickup: Pickup) -> None:
    if isinstance(caller, Player):
        audit(Actor.automatic(), action, pickup, f"Asked for by the trustee with the key {caller.pk}")
    else:
        audit(caller, action, pickup)


def _require_trustee(caller: Caller, verb: str) -> None:
    if isinstance(caller, Actor):
        return
    if not Trustee.objects.filter(with_aliases([caller.pk], "player")).exists():
        raise Forbidden(f"Only a trustee can {verb} a pickup.")


def _require_not_cleared(pickup: Pickup) -> None:
    if pickup.state == State.CLEARED:
        raise Conflict("This pickup was cleared.")


def _present_name(queue: str) -> str:
    """A bot goes on using a name that an erasure has replaced."""
    return StandIns.stored().relabel(LabelKind.QUEUE, queue)
