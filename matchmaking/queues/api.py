"""Queues, for a bot. Each call is made on behalf of a player, and answers with the whole pickup."""

from collections.abc import Callable
from datetime import datetime
from functools import wraps
from typing import Annotated, Any, Literal

from django.http import HttpRequest
from ninja import Router
from pydantic import BaseModel, Field

from elefrac_admin.errors import Forbidden, NotFound
from matchmaking.lobbies.apart import about_pairs
from matchmaking.lobbies.api import GameResult, result_fields
from matchmaking.models import ApiKey, Pickup, Power
from matchmaking.queues import editing, rolling, signing_up
from matchmaking.queues.advancing import advance
from matchmaking.queues.standing import draft_number, latest_pickup, standing_of
from matchmaking.queues.trustees import Caller
from matchmaking.servers.guards import ServerKey, server_of
from matchmaking.servers.request_fields import AnyMode, Call, Name, Placement, Text
from matchmaking.servers.schemas import NamesAPlayer, answers
from ratings.ledger.generations import ratings_lock
from ratings.models import Player
from ratings.players.finding import by_player_id, find_or_add_player

router = Router(tags=["pickups"], auth=ServerKey(Power.TEAMS), exclude_defaults=True)


class QueueIn(Call):
    queue: Text = Field(default="pickup", description="The queue's name")

    def as_asked(self, sent: Any) -> Any:
        """These bodies name players just as they were sent. A name may change between two tries."""
        return self.model_dump(mode="json", exclude={"player_name"})


class PlayerCall(QueueIn, NamesAPlayer):
    pass


class AddIn(PlayerCall):
    player_name: Name = None
    side_size: Annotated[Placement, Field(le=editing.MAX_SIDE_SIZE)] | None = Field(
        default=None, description="By default the queue's, or 6 for a new one"
    )
    mode: AnyMode | None = Field(
        default=None, description="Likewise, or the mode with the queue's name, or the most played"
    )
    split: Literal["tier_draft", "balancer"] | None = Field(
        default=None, description="Likewise, or tier_draft"
    )


class PickupCall(PlayerCall):
    pickup_id: Annotated[int, Field(ge=1, lt=2**63)] | None = Field(
        default=None, description="By default the queue's latest pickup"
    )

    def pickup(self) -> Pickup:
        if self.pickup_id is None:
            return _latest_in(self.queue)
        if pickup := Pickup.objects.filter(pk=self.pickup_id).first():
            return pickup
        raise NotFound("pickup_id: no pickup has this id.")

    def caller(self, request: HttpRequest) -> Caller:
        return Caller(server_of(request), self.player())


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


class ReadyCheckOut(BaseModel):
    until: datetime
    asked: list[PlayerOut] = Field(description="Those who have yet to answer")


class PickupOut(GameResult):
    pickup_id: int
    queue: str
    state: Literal["open", "rolled", "cleared"]
    side_size: int
    players: list[PlayerOut]
    full: bool
    draft: DraftOut | None
    match_id: str | None = Field(description="That of its lobby, once it is rolled")
    ready_check: ReadyCheckOut | None = Field(default=None, description="Only while one runs")
    waiting: list[PlayerOut] = Field(default=[], description="Any who wait for the next place, in order")
    reason: str = Field(default="", description="Only if a reroll fell short")


ANSWERS = answers(PickupOut, 403, 404, 409)


def all_or_nothing(endpoint: Callable[..., Any]) -> Callable[..., Any]:
    """A refusal undoes all of a call, so that a refused newcomer leaves no account."""

    @wraps(endpoint)
    def locked(request: HttpRequest, **arguments: Any) -> Any:
        with ratings_lock():
            return endpoint(request, **arguments)

    return locked


@router.post("pickups/add", response=ANSWERS)
@all_or_nothing
def add_to_pickup(request: HttpRequest, body: AddIn) -> dict[str, Any]:
    """Signs a player up. It makes the queue if there is none of that name."""
    _require_power_to_link(server_of(request), body)
    player = find_or_add_player(body.player_id, body.discord_id, body.player_name)
    queue = editing.queue_for_bot(body.queue, side_size=body.side_size, mode=body.mode, split=body.split)
    return _described(signing_up.add(queue, player))


@router.post("pickups/ready", response=ANSWERS)
@all_or_nothing
def answer_ready_check(request: HttpRequest, body: PlayerCall) -> dict[str, Any]:
    """Says that a player is ready. The last answer starts the game."""
    return _described(signing_up.confirm(editing.find_queue(body.queue), body.player()))


@router.post("pickups/remove", response=ANSWERS)
@all_or_nothing
def remove_from_pickup(request: HttpRequest, body: PickupCall) -> dict[str, Any]:
    """Takes a player out of an open pickup."""
    return _described(signing_up.remove(body.pickup(), body.player()))


@router.post("pickups/roll", response=ANSWERS)
@all_or_nothing
def roll_pickup(request: HttpRequest, body: PickupCall) -> dict[str, Any]:
    """Splits a full pickup into a lobby, for anyone in it. Asking again gives the same teams."""
    return _described(rolling.roll(body.pickup(), body.caller(request)))


@router.post("pickups/reroll", response=ANSWERS)
@all_or_nothing
def reroll_pickup(request: HttpRequest, body: RerollIn) -> dict[str, Any]:
    """Gives its lobby teams that it has not had, for a trustee."""
    pickup = body.pickup()
    why_unchanged = rolling.reroll(pickup, body.caller(request), body.replaces)
    game = standing_of(pickup).game
    return _described(pickup) | {"reason": why_unchanged or (about_pairs(game) if game else "")}


@router.post("pickups/clear", response=ANSWERS)
@all_or_nothing
def clear_pickup(request: HttpRequest, body: PickupCall) -> dict[str, Any]:
    """Calls a pickup and its lobby off, for a trustee. One that has been played stays as it is."""
    return _described(rolling.clear(body.pickup(), body.caller(request)))


@router.post("pickups/status", response=answers(PickupOut, 404))
@all_or_nothing
def pickup_status(request: HttpRequest, body: QueueIn) -> dict[str, Any]:
    """Describes the queue's latest pickup."""
    return _described(_latest_in(body.queue))


def _latest_in(name: str) -> Pickup:
    queue = editing.find_queue(name)
    advance(queue)
    return latest_pickup(queue)


def _described(pickup: Pickup) -> dict[str, Any]:
    now, draft, ready_check = standing_of(pickup), None, None
    if now.sides:
        team_1, team_2 = map(_named, now.sides)
        draft = {"team_1": team_1, "team_2": team_2, "draft_number": draft_number(pickup)}
    if pickup.ready_by:
        ready_check = {"until": pickup.ready_by.isoformat(), "asked": _named(now.asked)}
    return {
        "pickup_id": pickup.pk,
        "queue": pickup.queue.name,
        "state": now.state.value,
        "side_size": pickup.side_size,
        "players": _named(now.players),
        "full": now.is_full,
        "draft": draft,
        "match_id": pickup.lobby and pickup.lobby.external_id,
        "ready_check": ready_check,
        "waiting": _named(now.waiting),
        **(result_fields(now.game) if now.game else {}),
    }


def _named(players: list[Player]) -> list[dict[str, Any]]:
    return [
        {"player_id": player.external_id, "player_name": player.name, "discord_id": player.discord_id or None}
        for player in players
    ]


def _require_power_to_link(server: ApiKey, body: AddIn) -> None:
    """A Discord id says who may speak for a player, so a sign-up is no way round the power to set one."""
    if body.player_id and body.discord_id and Power.PLAYERS not in server.powers:
        known = by_player_id(body.player_id)
        if known is None or known.discord_id != body.discord_id:
            raise Forbidden("Linking a discord_id to a player_id needs a key with the power `players`.")
