"""What a server or a bot can tell us about players, and what it may know of them."""

from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from matchmaking.models import Power
from matchmaking.servers.guards import ServerKey, server_of
from matchmaking.servers.request_fields import Body, Call, Level, Moment, Name, Text, Tier
from matchmaking.servers.schemas import Answer, answers
from ratings.core.reports import PlayerReport
from ratings.models import Player
from ratings.players.finding import by_player_id, find_player
from ratings.players.records import latest_results, total_record
from ratings.players.reports import report_players

MAX_PLAYERS_PER_CALL = 1000
MATCHES_LISTED = 10

router = Router(tags=["players"], auth=ServerKey(Power.RESULTS), exclude_defaults=True)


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


class PlayersIn(Call):
    players: list[PlayerIn] = Field(max_length=MAX_PLAYERS_PER_CALL)


class PlayersOut(Answer):
    created: int
    updated: int
    unchanged: int


class RecordOut(Answer):
    player_id: str
    player_name: str
    matches: int
    wins: int
    losses: int
    draws: int


class PlayedOut(BaseModel):
    match_id: str
    played_at: datetime
    mode: str
    map: str | None
    result: Literal["win", "loss", "draw"]


class MatchesOut(Answer):
    matches: list[PlayedOut]


@router.post("players", auth=ServerKey(Power.PLAYERS), response=answers(PlayersOut))
def report_player_details(request: HttpRequest, body: PlayersIn) -> dict[str, Any]:
    """Stores names and levels. Levels decide where a new player's rating starts."""
    return report_players([player.report() for player in body.players], server_of(request).name)._asdict()


@router.get("players", response=answers(RecordOut, 404, 409))
def find_player_record(request: HttpRequest, discord_id: Query[Text]) -> dict[str, Any]:
    """Gives the wins and losses of the player with this Discord id."""
    return _record_of(find_player(None, discord_id))


@router.get(
    "players/{path:player_id}/matches", response={**answers(MatchesOut, 404), 200: MatchesOut | RecordOut}
)
def read_latest_matches(request: HttpRequest, player_id: str) -> dict[str, Any]:
    """Gives a player's ten latest matches that count, the latest first."""
    if namesake := by_player_id(f"{player_id}/matches"):  # An id may end in this call's word.
        return _record_of(namesake)
    played = [
        {
            "match_id": match.external_id,
            "played_at": match.played_at,
            "mode": match.mode,
            "map": match.map or None,
            "result": result,
        }
        for match, result in latest_results(find_player(player_id, None), MATCHES_LISTED)
    ]
    return {"matches": played}


@router.get("players/{path:player_id}", response=answers(RecordOut, 404))
def read_player_record(request: HttpRequest, player_id: str) -> dict[str, Any]:
    """Gives a player's wins and losses."""
    return _record_of(find_player(player_id, None))


def _record_of(player: Player) -> dict[str, Any]:
    record = total_record(player)
    return {
        "player_id": player.external_id,
        "player_name": player.name,
        "matches": record.played,
        "wins": record.wins,
        "losses": record.losses,
        "draws": record.draws,
    }
