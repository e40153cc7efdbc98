from collections.abc import Sequence
from typing import Annotated, Any, Literal

from more_itertools import duplicates_everseen, first
from pydantic import AfterValidator, BaseModel, Field, model_validator

from matchmaking.core.splits import MAX_PLAYERS
from matchmaking.request_fields import (
    AnyMode,
    AnyResult,
    ArmsLevel,
    Count,
    Damage,
    Level,
    Moment,
    Name,
    Placement,
    Team,
    Text,
    Tier,
)
from ratings.core.reports import MAX_ROSTER, MatchReport, PlayerReport, ScoreLine

MAX_PLAYERS_PER_CALL = 1000


class Body(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _blank_means_unknown(cls, sent: Any) -> Any:
        if not isinstance(sent, dict):
            raise ValueError("expected a JSON object")
        return {name: value for name, value in sent.items() if value is not None and value != ""}


def _each_player_once(party: Sequence[str]) -> Sequence[str]:
    if twice := first(duplicates_everseen(party), None):
        raise ValueError(f"{twice} is listed twice")
    return party


def _one_lobby(parties: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
    players = _each_player_once([player for party in parties for player in party])
    if len(players) > MAX_PLAYERS:
        raise ValueError(f"a lobby holds at most {MAX_PLAYERS} players, and this one has {len(players)}")
    return parties


Party = Annotated[list[Text], Field(min_length=1, max_length=MAX_ROSTER), AfterValidator(_each_player_once)]


class PlayerIn(Body):
    player_id: Text
    player_name: Name | None = None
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
    parties: Annotated[list[Party], AfterValidator(_one_lobby)] = Field(
        min_length=1, description="In join order"
    )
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


class ScoreLineIn(Body):
    player_id: Text
    player_name: Name | None = None
    team: Team | None = None
    result: AnyResult | None = None
    party_id: Text | None = None
    exiles: Count | None = None
    assists: Count | None = None
    times_exiled: Count | None = None
    damage: Damage | None = None
    left: bool = False
    joined_late: bool = False
    is_bot: bool = False
    pvp_stats: bool = True
    placement: Placement | None = None
    player_class: Name | None = Field(default=None, alias="class")


class KillIn(Body):
    killed_at: Moment
    victim_id: Text
    killer_id: Text | None = None
    weapon: Name | None = None
    arms_level: ArmsLevel | None = None


class ResultIn(Body):
    match_id: Text
    played_at: Moment
    mode: AnyMode
    players: list[ScoreLineIn] = Field(min_length=1, max_length=MAX_ROSTER)
    pvp_stats: bool = True
    kills: list[KillIn] = Field(default=[], description="The whole feed, for kill skill")

    def report(self) -> MatchReport:
        lines = tuple(
            ScoreLine(*(getattr(line, name) for name in ScoreLine._fields)) for line in self.players
        )
        pvp_stats = self.pvp_stats and all(line.pvp_stats for line in self.players)
        return MatchReport(self.match_id, self.played_at, self.mode, lines, pvp_stats)


class ResultOut(BaseModel):
    match_id: str = Field(description="The match that it was filed under")
    status: Literal["accepted", "duplicate", "refiled", "held"]


class FieldError(BaseModel):
    field: str
    message: str


class ErrorOut(BaseModel):
    detail: str
    errors: list[FieldError] = []


def answers(success: type, *refusals: int) -> dict[int, type]:
    """A call's possible answers, by status."""
    return {200: success} | dict.fromkeys((401, 413, 422, 429, *refusals), ErrorOut)
