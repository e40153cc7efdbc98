"""How a pickup stands. Until it is rolled, its sign-ups say so, and from then on its game does."""

from datetime import timedelta
from typing import NamedTuple

from django.db.models import QuerySet
from more_itertools import unique_everseen

from elefrac_admin.db.prepared import prepared
from elefrac_admin.errors import NotFound
from matchmaking.lobbies.game import Game, Move, game_of
from matchmaking.lobbies.game import State as GameState
from matchmaking.models import LobbyChange, Pickup, Queue, SignUp
from matchmaking.results.claims import is_disputed
from ratings.core.records import SIDES
from ratings.models import Player
from ratings.players.discord_ids import links_of

State = Pickup.State
# Whoever was seen more recently than this, when a pickup fills, is taken to be ready.
FRESH_FOR = timedelta(minutes=10)


class Standing(NamedTuple):
    pickup: Pickup
    state: State
    players: list[Player]
    # They came during a ready check, and wait in this order for the next place.
    waiting: list[Player] = []
    # The ready check has yet to hear from them.
    asked: list[Player] = []
    game: Game | None = None
    sides: list[list[Player]] = []

    @property
    def is_full(self) -> bool:
        return len(self.players) == self.pickup.seats

    @property
    def label(self) -> str:
        if self.game:
            return "Disputed" if is_disputed(self.game) else self.game.outcome
        return "Ready check" if self.pickup.ready_by else self.state.label


def standing_of(pickup: Pickup) -> Standing:
    if pickup.lobby:
        game = game_of(pickup.lobby)
        if game.state == GameState.CANCELLED:
            return Standing(pickup, State.CLEARED, [], game=game)
        players, *sides = ([game.players[key] for key in keys] for keys in (game.people, *game.sides))
        return Standing(pickup, State.ROLLED, players, game=game, sides=sides)
    if pickup.state == State.CLEARED:
        return Standing(pickup, State.CLEARED, [])

    sign_ups = sign_ups_in(pickup)
    people = [sign_up.player.person for sign_up in sign_ups]
    players, waiting = people[: pickup.seats], people[pickup.seats :]
    if pickup.state == State.ROLLED:
        return Standing(pickup, State.ROLLED, players, sides=_as_last_drafted(pickup))
    asked = [sign_up.player.person for sign_up in unanswered(pickup, sign_ups)]
    return Standing(pickup, State.OPEN, players, waiting, asked)


def sign_ups_in(pickup: Pickup) -> list[SignUp]:
    """They are in the order in which they came. Accounts merged or linked since then hold one place."""
    sign_ups = _sign_ups(pickup.pk)
    links = links_of([one.player.person_key for one in sign_ups])
    return list(
        unique_everseen(sign_ups, lambda one: links.get(one.player.person_key, one.player.person_key))
    )


def unanswered(pickup: Pickup, sign_ups: list[SignUp]) -> list[SignUp]:
    if pickup.filled_at is None:
        return []
    return [one for one in sign_ups[: pickup.seats] if one.seen_at < pickup.filled_at - FRESH_FOR]


def draft_number(pickup: Pickup) -> int:
    """Counts the roll and every reroll, however it was asked for."""
    if pickup.lobby is None:
        return pickup.drafts.count()
    return 1 + len(_rerolls_of(pickup.lobby.pk))


def open_pickup(queue: Queue) -> Pickup | None:
    return _one_of(queue, _open_pickups(queue.pk))


def latest_pickup(queue: Queue) -> Pickup:
    if pickup := _one_of(queue, _latest_pickups(queue.pk)):
        return pickup
    raise NotFound("queue: nobody has been added to this queue.")


def _one_of(queue: Queue, pickups: list[Pickup]) -> Pickup | None:
    """It shares the caller's queue, and so sees any change that they make to that."""
    for pickup in pickups:
        pickup.queue = queue
        return pickup
    return None


def _as_last_drafted(pickup: Pickup) -> list[list[Player]]:
    """A pickup that the first release rolled has no game, so its draft is all that is known of it."""
    draft = pickup.drafts.latest("number").draft
    drafted = Player.with_hidden.in_bulk([pick.player for pick in draft.picks])
    return [[drafted[key].person for key in draft.team(side)] for side in SIDES]


@prepared
def _sign_ups(pickup: int) -> QuerySet[SignUp]:
    return SignUp.objects.filter(pickup=pickup).select_related("player").order_by("pk")


@prepared
def _rerolls_of(lobby: int) -> QuerySet[LobbyChange, int]:
    return LobbyChange.objects.filter(lobby=lobby, kind=Move.REROLL).values_list("pk", flat=True)


@prepared
def _open_pickups(queue: int) -> QuerySet[Pickup]:
    return Pickup.objects.filter(queue=queue, state=State.OPEN)


@prepared
def _latest_pickups(queue: int) -> QuerySet[Pickup]:
    return Pickup.objects.filter(queue=queue).select_related("lobby").order_by("-pk")[:1]
