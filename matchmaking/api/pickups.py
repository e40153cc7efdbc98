"""Pickups, for a Discord bot. Each call is made on behalf of a player, and answers with the whole pickup."""

from typing import Annotated, Any, Literal, Self

from django.db import transaction
from django.http import HttpRequest
from ninja import Router
from pydantic import BaseModel, Field, model_validator

from elefrac_admin.db.locks import read_snapshot
from elefrac_admin.errors import NotFound
from matchmaking.api.schemas import answers
from matchmaking.models import Pickup
from matchmaking.request_fields import Body, Placement, Text
from matchmaking.services.pickups import queues
from ratings.models import Player

router = Router(tags=["pickups"])


class Call(Body):
    queue: Text = Field(default="pickup", description="Any name, such as that of a channel")
    player_id: Text | None = None
    discord_id: Text | None = None

    @model_validator(mode="after")
    def _names_someone(self) -> Self:
        if not (self.player_id or self.discord_id):
            raise ValueError("expected a player_id or a discord_id")
        return self

    def player(self, *, create: bool = False) -> Player:
        return queues.find_player(queues.Identity(self.player_id, self.discord_id), create=create)


class AddIn(Call):
    side_size: Annotated[Placement, Field(le=queues.MAX_SIDE_SIZE)] | None = Field(
        default=None, description="By default as in the queue's last pickup, or 6"
    )


class PickupCall(Call):
    pickup_id: Annotated[int, Field(ge=1, lt=2**63)] | None = Field(
        default=None, description="By default the queue's latest pickup"
    )

    def pickup(self) -> Pickup:
        if self.pickup_id is None:
            return queues.current_pickup(self.queue)
        if pickup := Pickup.objects.filter(pk=self.pickup_id).first():
            return pickup
        raise NotFound("pickup_id: no pickup has this id.")


class RerollIn(PickupCall):
    replaces: Placement | None = Field(default=None, description="A draft_number; makes a retry safe")


class QueueIn(Body):
    queue: Text = "pickup"


class PlayerOut(BaseModel):
    player_id: str
    player_name: str
    discord_id: str | None


class DraftOut(BaseModel):
    draft_number: int
    team_1: list[PlayerOut]
    team_2: list[PlayerOut]
    close: bool = Field(description="False if no try was close, and this is the closest")


class PickupOut(BaseModel):
    pickup_id: int
    queue: str
    state: Literal["open", "rolled", "cleared"]
    side_size: int
    players: list[PlayerOut]
    full: bool
    draft: DraftOut | None


ANSWERS = answers(PickupOut, 403, 404, 409)


@router.post("add", response=ANSWERS)
def add_to_pickup(request: HttpRequest, body: AddIn) -> dict[str, Any]:
    """Signs a player up. After a roll or a clear, it opens the queue's next pickup."""
    with transaction.atomic():  # so that a refused newcomer leaves no account
        pickup = queues.add(body.queue, body.player(create=True), body.side_size)
    return _described(pickup)


@router.post("remove", response=ANSWERS)
def remove_from_pickup(request: HttpRequest, body: PickupCall) -> dict[str, Any]:
    """Takes a player out of an open pickup."""
    return _described(queues.remove(body.pickup(), body.player()))


@router.post("roll", response=ANSWERS)
def roll_pickup(request: HttpRequest, body: PickupCall) -> dict[str, Any]:
    """Drafts a full pickup, for anyone in it. Asking again gives the same teams."""
    return _described(queues.roll(body.pickup(), body.player()))


@router.post("reroll", response=ANSWERS)
def reroll_pickup(request: HttpRequest, body: RerollIn) -> dict[str, Any]:
    """Makes a different draft, for a trustee."""
    return _described(queues.reroll(body.pickup(), body.player(), body.replaces))


@router.post("clear", response=ANSWERS)
def clear_pickup(request: HttpRequest, body: PickupCall) -> dict[str, Any]:
    """Calls a pickup off, for a trustee."""
    return _described(queues.clear(body.pickup(), body.player()))


@router.post("status", response=answers(PickupOut, 404))
def pickup_status(request: HttpRequest, body: QueueIn) -> dict[str, Any]:
    """The queue's latest pickup."""
    return _described(queues.current_pickup(body.queue))


def _described(pickup: Pickup) -> dict[str, Any]:
    with read_snapshot():
        pickup.refresh_from_db()
        called_off = pickup.state == Pickup.State.CLEARED
        players, stored = ([], None) if called_off else (queues.players_in(pickup), pickup.drafts.last())
        drafted = Player.with_hidden.in_bulk([pick.player for pick in stored.draft.picks] if stored else [])
    return {
        "pickup_id": pickup.pk,
        "queue": pickup.queue,
        "state": pickup.state,
        "side_size": pickup.side_size,
        "players": list(map(_named, players)),
        "full": len(players) == pickup.seats,
        "draft": stored
        and {
            "draft_number": stored.number,
            "team_1": [_named(drafted[key]) for key in stored.draft.team(1)],
            "team_2": [_named(drafted[key]) for key in stored.draft.team(2)],
            "close": stored.draft.is_close,
        },
    }


def _named(player: Player) -> dict[str, str | None]:
    return {
        "player_id": player.external_id,
        "player_name": player.name,
        "discord_id": player.discord_id or None,
    }
