from collections.abc import Sequence
from typing import Annotated, Any, Literal

from more_itertools import duplicates_everseen, first
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from matchmaking.core.splits import MAX_PLAYERS
from matchmaking.request_fields import AnyMode, Body, Level, Moment, Name, Text, Tier
from ratings.core.reports import MAX_ROSTER, PlayerReport

MAX_PLAYERS_PER_CALL = 1000


def _each_player_once(party: Sequence[str]) -> Sequence[str]:
    if twice := first(duplicates_everseen(party), None):
        raise ValueError(f"{twice} is listed twice")
    return party


def _one_lobby(parties: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
    players = _each_player_once([player for party in parties for player in party])
    if len(players) > MAX_PLAYERS:
        raise ValueError(f"a lobby holds at most {MAX_PLAYERS} players, and this one has {len(players)}")
    return parties


def at_most(limit: int, entries: str) -> BeforeValidator:
    """Counts a list before its entries are validated, which for a huge one would take seconds."""

    def check(sent: Any) -> Any:
        if isinstance(sent, list) and len(sent) > limit:
            raise ValueError(f"expected at most {limit:,} {entries}, and there are {len(sent):,}")
        return sent

    return BeforeValidator(check)


Party = Annotated[
    list[Text], Field(min_length=1, max_length=MAX_ROSTER, fail_fast=True), AfterValidator(_each_player_once)
]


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


class PlayersOut(BaseModel):
    created: int
    updated: int
    unchanged: int


class LobbyIn(Body):
    match_id: Text
    mode: AnyMode
    parties: Annotated[
        list[Party], AfterValidator(_one_lobby), at_most(MAX_PLAYERS, "players in a lobby")
    ] = Field(min_length=1, description="In join order")
    formed_at: Moment | None = None


class LobbyOut(BaseModel):
    match_id: str
    team_1: list[str] | None
    team_2: list[str] | None
    reason: str = Field(default="", description="Only if the teams are null")


class JoinIn(Body):
    party: Party


class JoinOut(BaseModel):
    team: Literal[1, 2] | None
    reason: str = Field(default="", description="Only if the team is null")


class ResultOut(BaseModel):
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
