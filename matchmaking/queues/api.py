"""Pickups, for a Discord bot. Each call is made on behalf of a player, and answers with the whole pickup."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from django.http import HttpRequest
from ninja import Router
from pydantic import BaseModel, Field

from elefrac_admin.errors import NotFound
from matchmaking.lobbies.places import places_in, sides_of
from matchmaking.models import Pickup
from matchmaking.queues import queues
from matchmaking.queues.repeats import answer_once
from matchmaking.servers.guards import server_of
from matchmaking.servers.request_fields import AnyMode, Body, Placement, Text
from matchmaking.servers.schemas import Answer, NamesAPlayer, answers
from ratings.ledger.generations import ratings_lock
from ratings.models import Player
from ratings.players.finding import find_or_add_player

router = Router(tags=["pickups"], exclude_defaults=True)


class QueueIn(Body):
    queue: Text = Field(default="pickup", description="Any name, such as that of a channel")
    request_id: Text | None = Field(default=None, description="A repeat of the call gets its first answer")


class Call(QueueIn, NamesAPlayer):
    pass


class AddIn(Call):
    side_size: Annotated[Placement, Field(le=queues.MAX_SIDE_SIZE)] | None = Field(
        default=None, description="By default as in the queue's last pickup, or 6"
    )
    mode: AnyMode | None = Field(default=None, description="Likewise, or dominion")
    split: Literal["tier_draft", "balancer"] | None = Field(
        default=None, description="Likewise, or tier_draft"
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


class PlayerOut(BaseModel):
    player_id: str
    player_name: str
    discord_id: str | None


class DraftOut(BaseModel):
    draft_number: int
    team_1: list[PlayerOut]
    team_2: list[PlayerOut]
    close: bool = Field(description="False if no try was close, and this is the closest")


class PickupOut(Answer):
    pickup_id: int
    queue: str
    state: Literal["open", "rolled", "cleared"]
    side_size: int
    players: list[PlayerOut]
    full: bool
    draft: DraftOut | None
    match_id: str | None = Field(description="That of its lobby, once it is rolled")


ANSWERS = answers(PickupOut, 403, 404, 409)


@router.post("pickups/add", response=ANSWERS)
def add_to_pickup(request: HttpRequest, body: AddIn) -> dict[str, Any]:
    """Signs a player up. After a roll or a clear, it opens the queue's next pickup."""

    def add() -> Pickup:
        player = find_or_add_player(body.player_id, body.discord_id)
        return queues.add(body.queue, player, body.side_size, body.mode, body.split)

    return _answer(request, body, add)


@router.post("pickups/remove", response=ANSWERS)
def remove_from_pickup(request: HttpRequest, body: PickupCall) -> dict[str, Any]:
    """Takes a player out of an open pickup."""
    return _answer(request, body, lambda: queues.remove(body.pickup(), body.player()))


@router.post("pickups/roll", response=ANSWERS)
def roll_pickup(request: HttpRequest, body: PickupCall) -> dict[str, Any]:
    """Splits a full pickup into a lobby, for anyone in it. Asking again gives the same teams."""
    return _answer(request, body, lambda: queues.roll(body.pickup(), body.player(), server_of(request)))


@router.post("pickups/reroll", response=ANSWERS)
def reroll_pickup(request: HttpRequest, body: RerollIn) -> dict[str, Any]:
    """Gives its lobby other teams, for a trustee."""
    server = server_of(request)
    return _answer(request, body, lambda: queues.reroll(body.pickup(), body.player(), body.replaces, server))


@router.post("pickups/clear", response=ANSWERS)
def clear_pickup(request: HttpRequest, body: PickupCall) -> dict[str, Any]:
    """Calls a pickup off, for a trustee, and cancels its lobby unless that has been played."""
    return _answer(request, body, lambda: queues.clear(body.pickup(), body.player(), server_of(request)))


@router.post("pickups/status", response=answers(PickupOut, 404))
def pickup_status(request: HttpRequest, body: QueueIn) -> dict[str, Any]:
    """Describes the queue's latest pickup."""
    return _answer(request, body, lambda: queues.current_pickup(body.queue))


def _answer(request: HttpRequest, body: QueueIn, act: Callable[[], Pickup]) -> dict[str, Any]:
    """A refusal undoes all of a call, so that a refused newcomer leaves no account."""
    if body.request_id:
        asked = [server_of(request).name, request.path, body.model_dump(mode="json")]
        return _with_names(answer_once(asked, lambda: _described(act())))
    with ratings_lock():
        return _with_names(_described(act()))


def _described(pickup: Pickup) -> dict[str, Any]:
    """The answer may be stored, so it gives players by key: a name would outlive an erasure."""
    called_off = pickup.state == Pickup.State.CLEARED
    players, stored = ([], None) if called_off else (queues.players_in(pickup), pickup.drafts.last())
    draft = None
    if stored:
        team_1, team_2 = sides_of(places_in(pickup.lobby)) if pickup.lobby else map(stored.draft.team, (1, 2))
        draft = {
            "team_1": team_1,
            "team_2": team_2,
            "draft_number": stored.number,
            "close": stored.draft.is_close,
        }
    return {
        "pickup_id": pickup.pk,
        "state": pickup.state,
        "side_size": pickup.side_size,
        "players": [player.pk for player in players],
        "full": len(players) == pickup.seats,
        "draft": draft,
        "match_id": bool(pickup.lobby),
    }


def _with_names(described: dict[str, Any]) -> dict[str, Any]:
    pickup, draft = Pickup.objects.get(pk=described["pickup_id"]), described["draft"]
    drafted = draft["team_1"] + draft["team_2"] if draft else []
    named = {
        player.pk: {
            "player_id": player.external_id,
            "player_name": player.name,
            "discord_id": player.discord_id or None,
        }
        for player in Player.with_hidden.filter(pk__in=described["players"] + drafted)
    }
    if draft:
        draft = draft | {side: [named[key] for key in draft[side]] for side in ("team_1", "team_2")}
    return described | {
        "queue": pickup.queue,
        "players": [named[key] for key in described["players"]],
        "draft": draft,
        "match_id": str(pickup.lobby) if described["match_id"] else None,
    }
