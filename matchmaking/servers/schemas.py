from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from more_itertools import duplicates_everseen, first
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, TypeAdapter, model_validator

from matchmaking.core.splits import MAX_PLAYERS
from matchmaking.request_fields import AnyMode, Body, Level, Moment, Name, Text, Tier
from ratings.core.reports import MAX_ROSTER, PlayerReport
from ratings.models import Player
from ratings.services.players.finding import by_discord_id, by_player_id, find_player

MAX_PLAYERS_PER_CALL, MAX_PAIRS = 1000, 200


def _each_player_once(party: Sequence[str]) -> Sequence[str]:
    if twice := first(duplicates_everseen(party), None):
        raise ValueError(f"{twice} is listed twice")
    return party


def _one_lobby(parties: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
    players = _each_player_once([player for party in parties for player in party])
    if len(players) > MAX_PLAYERS:
        raise ValueError(f"a lobby holds at most {MAX_PLAYERS} players, and this one has {len(players)}")
    return parties


def _few_enough(sent: Any) -> Any:
    """Counts the parties before they are validated, which for a huge list would take seconds."""
    if isinstance(sent, list) and len(sent) > MAX_PLAYERS:
        raise ValueError(f"expected at most {MAX_PLAYERS} players in a lobby, and there are {len(sent):,}")
    return sent


def _from_discord_id(sent: Any) -> Any:
    if not (isinstance(sent, dict) and "discord_id" in sent):
        return sent
    player = by_discord_id(_TEXT.validate_python(sent["discord_id"]))
    if player is None:
        raise ValueError("no player has this discord_id")
    return player.external_id


def _or_discord_id(sent: str) -> str:
    player = None if by_player_id(sent) else by_discord_id(sent)
    return player.external_id if player else sent


_TEXT = TypeAdapter[str](Text)
PlayerId = Annotated[
    Text, BeforeValidator(_from_discord_id), Field(description='Or {"discord_id": "..."}, for a known player')
]
# Where an unknown id has never meant a new player, a bare Discord id will do too.
AnyId = Annotated[
    PlayerId, AfterValidator(_or_discord_id), Field(description="A player id, or a known Discord id")
]
Party = Annotated[
    list[PlayerId],
    Field(min_length=1, max_length=MAX_ROSTER, fail_fast=True),
    AfterValidator(_each_player_once),
]


class Answer(BaseModel):
    ignored: list[str] = Field(
        default=[], description="The fields of the request that mean nothing here, if any"
    )


class NamesAPlayer(Body):
    player_id: Text | None = None
    discord_id: Text | None = None

    @model_validator(mode="after")
    def _names_someone(self) -> Self:
        if not (self.player_id or self.discord_id):
            raise ValueError("expected a player_id or a discord_id")
        return self

    def player(self) -> Player:
        return find_player(self.player_id, self.discord_id)


class PlayerIn(Body):
    player_id: Text
    player_name: Name = None
    mage_rank: Level | None = None
    class_mastery: Level | None = None
    levels_at: Moment | None = None
    discord_id: Text | None = None
    tier: Tier | None = None

    def report(self) -> PlayerReport:
        return PlayerReport(**dict(self))


class PlayersIn(Body):
    players: list[PlayerIn] = Field(max_length=MAX_PLAYERS_PER_CALL)


class PlayersOut(Answer):
    created: int
    updated: int
    unchanged: int


class LobbyIn(Body):
    match_id: Text
    mode: AnyMode
    parties: Annotated[list[Party], AfterValidator(_one_lobby), BeforeValidator(_few_enough)] = Field(
        min_length=1, description="In join order"
    )
    formed_at: Moment | None = None
    keep_apart: list[Annotated[list[PlayerId], Field(min_length=2, max_length=2)]] = Field(
        default=[], max_length=MAX_PAIRS, description="Pairs to put on opposite sides, where that is possible"
    )


class LobbyOut(Answer):
    match_id: str
    team_1: list[str] | None
    team_2: list[str] | None
    reason: str = Field(default="", description="Only if the teams are null")


class JoinIn(Body):
    party: Party


class JoinOut(Answer):
    team: Literal[1, 2] | None
    reason: str = Field(default="", description="Only if the team is null")


class ResultOut(Answer):
    match_id: str = Field(description="The match that it was filed under")
    status: Literal["accepted", "duplicate", "refiled", "held"]
    reason: str = Field(default="", description="Only if it is held")
    warnings: list[str] = Field(default=[], description="What was cleaned or dropped, if anything")


class FieldError(BaseModel):
    field: str
    message: str


class ErrorOut(BaseModel):
    detail: str
    errors: list[FieldError] = []


def answers(success: type, *refusals: int) -> dict[int, type]:
    """A call's possible answers, by status."""
    return {200: success} | dict.fromkeys((401, 413, 422, 429, *refusals), ErrorOut)
