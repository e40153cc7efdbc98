"""What a server or a bot can tell us about players, and what it may know of them."""

from typing import Any

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import Field

from matchmaking.servers.request_fields import Body, Call, Level, Moment, Name, Text, Tier
from matchmaking.servers.schemas import Answer, answers
from ratings.core.reports import PlayerReport
from ratings.models import Player
from ratings.players.finding import find_player
from ratings.players.records import total_record
from ratings.players.reports import report_players

MAX_PLAYERS_PER_CALL = 1000

router = Router(tags=["players"], exclude_defaults=True)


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


@router.post("players", response=answers(PlayersOut))
def report_player_details(request: HttpRequest, body: PlayersIn) -> dict[str, Any]:
    """Stores names and levels. Levels decide where a new player's rating starts."""
    return report_players([player.report() for player in body.players])._asdict()


@router.get("players", response=answers(RecordOut, 404, 409))
def find_player_record(request: HttpRequest, discord_id: Query[Text]) -> dict[str, Any]:
    """Gives the wins and losses of the player with this Discord id."""
    return _record_of(find_player(None, discord_id))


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
