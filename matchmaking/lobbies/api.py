"""A lobby from its forming to its result."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from django.http import HttpRequest
from ninja import Router
from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from elefrac_admin.db.locks import read_snapshot
from matchmaking.lobbies import changing, forming
from matchmaking.lobbies.apart import about_pairs
from matchmaking.lobbies.elsewhere import SentLobby, record_lobby
from matchmaking.lobbies.game import Game, State, find_lobby, game_of
from matchmaking.models import Lobby, Power
from matchmaking.servers.guards import ServerKey, server_of
from matchmaking.servers.request_fields import (
    AnyMode,
    Call,
    Label,
    Moment,
    Placement,
    Team,
    Text,
)
from matchmaking.servers.schemas import Answer, AnyId, Party, PlayerId, answers, each_player_once
from ratings.core.reports import MAX_ROSTER

MAX_PAIRS = 200
MAY_READ = ServerKey(Power.RESULTS, Power.TEAMS)

router = Router(tags=["lobbies"], auth=ServerKey(Power.TEAMS), exclude_defaults=True)


def _few_enough(sent: Any) -> Any:
    """Counts the parties before they are validated, which for a huge list would take seconds."""
    if isinstance(sent, list) and len(sent) > MAX_ROSTER:
        raise ValueError(f"expected at most {MAX_ROSTER} players in a lobby, and there are {len(sent):,}")
    return sent


class LobbyIn(Call):
    match_id: Text
    mode: AnyMode
    team_1: Party | None = Field(default=None, description="Only for sides that you made yourself")
    team_2: Party | None = Field(default=None, validate_default=True)
    parties: Annotated[list[Party] | None, BeforeValidator(_few_enough)] = Field(
        default=None, validate_default=True, description="In join order. They are optional beside teams"
    )
    formed_at: Moment | None = None
    keep_apart: list[Annotated[list[PlayerId], Field(min_length=2, max_length=2)]] = Field(
        default=[], max_length=MAX_PAIRS, description="Pairs to put on opposite sides, where that is possible"
    )
    replace: bool = Field(default=False, description="These teams take the place of any sent before")

    @field_validator("team_2")
    @classmethod
    def _two_sides(cls, team_2: list[str] | None, read: ValidationInfo) -> list[str] | None:
        if "team_1" in read.data:
            team_1 = read.data["team_1"]
            if (team_1 is None) != (team_2 is None):
                raise ValueError("expected both team_1 and team_2, or neither")
            _require_room(each_player_once([*(team_1 or ()), *(team_2 or ())]), MAX_ROSTER)
        return team_2

    @field_validator("parties")
    @classmethod
    def _one_lobby(cls, parties: list[list[str]] | None, read: ValidationInfo) -> list[list[str]] | None:
        if not {"mode", "team_1", "team_2"} <= read.data.keys():
            return parties
        players = each_player_once([player for party in parties or () for player in party])
        if read.data["team_1"]:
            if strays := set(players).difference(read.data["team_1"], read.data["team_2"]):
                raise ValueError(f"{min(strays)} is in neither team")
        elif not players:
            raise ValueError("expected at least one party, or else team_1 and team_2")
        else:
            _require_room(players, forming.most_players_in(read.data["mode"]))
        return parties


def _require_room(players: Sequence[str], most: int) -> None:
    if len(players) > most:
        raise ValueError(f"a lobby holds at most {most} players, and this one has {len(players)}")


class LobbyOut(Answer):
    match_id: str
    team_1: list[str] | None
    team_2: list[str] | None
    reason: str = Field(default="", description="Only if the teams are null")


class JoinIn(Call):
    party: Party
    team: Team | None = Field(default=None, description="Only if you chose the side yourself")


class JoinOut(Answer):
    team: Literal[1, 2] | None
    reason: str = Field(default="", description="Only if the team is null")


class LeaveIn(Call):
    party: list[AnyId] = Field(min_length=1, max_length=MAX_ROSTER)


class SubstituteIn(Call):
    going: AnyId = Field(alias="out")
    coming: AnyId = Field(alias="in")


class RerollLobbyIn(Call):
    attempt: Placement = Field(description="1, then 2 and so on")


class CancelIn(Call):
    reason: Label = None


class GameResult(Answer):
    map: str = Field(default="", description="Only if it is known")
    winner: Literal[1, 2, "draw"] | None = Field(default=None, description="Only if a result counts")
    voided: bool = Field(default=False, description="Only if staff have voided its result")


class LobbyNowOut(GameResult):
    match_id: str
    mode: str
    state: Literal["open", "finished", "cancelled"]
    team_1: list[str] | None
    team_2: list[str] | None
    reason: str = Field(default="", description="Only if the teams are null, or a reroll fell short")


CHANGE_ANSWERS = answers(LobbyNowOut, 404, 409)


@router.post("lobbies", response=answers(LobbyOut, 409))
def form_lobby(request: HttpRequest, body: LobbyIn) -> dict[str, Any]:
    """Splits parties into two sides, or records the teams that it is sent. Asking again gives the same."""
    server, parties = server_of(request), body.parties or []
    if body.team_1 and body.team_2:
        record_lobby(server, SentLobby(**body.model_dump(exclude={"request_id", "parties"}), parties=parties))
        return {"match_id": body.match_id, "team_1": body.team_1, "team_2": body.team_2}
    sides = forming.form_lobby(server, body.match_id, body.mode, parties, body.formed_at, body.keep_apart)
    return {"match_id": body.match_id, **sides._asdict()}


@router.post("lobbies/{path:match_id}/join", response=answers(JoinOut, 404, 409))
def join_lobby(request: HttpRequest, match_id: str, body: JoinIn) -> dict[str, Any]:
    """Finds the side for a party that arrives after the split."""
    lobby = find_lobby(match_id)
    team = changing.join(server_of(request), lobby, body.party, body.team)
    return {"team": team, "reason": lobby.unbalanced_because}


@router.post("lobbies/{path:match_id}/leave", response=CHANGE_ANSWERS)
def leave_lobby(request: HttpRequest, match_id: str, body: LeaveIn) -> dict[str, Any]:
    """Takes players out before play. Nobody else moves."""
    lobby = find_lobby(match_id)
    changing.leave(server_of(request), lobby, body.party)
    return _described(match_id, lobby)


@router.post("lobbies/{path:match_id}/substitute", response=CHANGE_ANSWERS)
def substitute(request: HttpRequest, match_id: str, body: SubstituteIn) -> dict[str, Any]:
    """Gives one player's place to another. Nobody else moves."""
    lobby = find_lobby(match_id)
    changing.substitute(server_of(request), lobby, body.going, body.coming)
    return _described(match_id, lobby)


@router.post("lobbies/{path:match_id}/reroll", response=CHANGE_ANSWERS)
def reroll_lobby(request: HttpRequest, match_id: str, body: RerollLobbyIn) -> dict[str, Any]:
    """Gives the lobby the best split of its present players that it has not had yet."""
    lobby = find_lobby(match_id)
    why_unchanged = changing.reroll(server_of(request), lobby, body.attempt)
    with read_snapshot():
        game = game_of(lobby)
        return _answer_for(match_id, game) | {"reason": why_unchanged or about_pairs(game)}


@router.post("lobbies/{path:match_id}/cancel", response=CHANGE_ANSWERS)
def cancel_lobby(request: HttpRequest, match_id: str, body: CancelIn | None = None) -> dict[str, Any]:
    """Calls the game off. It is never reported missing, and a result for it is held."""
    lobby = find_lobby(match_id)
    changing.cancel(server_of(request), lobby, (body and body.reason) or "")
    return _described(match_id, lobby)


@router.get("lobbies/{path:match_id}", auth=MAY_READ, response=answers(LobbyNowOut, 404))
def read_lobby(request: HttpRequest, match_id: str) -> dict[str, Any]:
    """Describes a lobby as it stands now."""
    return _described(match_id, find_lobby(match_id))


def read_ids_that_end_in(call: str, its_router: Router) -> None:
    """Such an id has the path of that call, which would otherwise refuse to be read."""

    def read(request: HttpRequest, match_id: str) -> dict[str, Any]:
        return read_lobby(request, f"{match_id}/{call}")

    its_router.get(
        f"lobbies/{{path:match_id}}/{call}",
        auth=MAY_READ,
        response=answers(LobbyNowOut, 404),
        include_in_schema=False,
    )(read)


for _call in ("join", "leave", "substitute", "reroll", "cancel"):
    read_ids_that_end_in(_call, router)


def _described(match_id: str, lobby: Lobby) -> dict[str, Any]:
    with read_snapshot():
        return _answer_for(match_id, game_of(lobby))


def _answer_for(match_id: str, game: Game) -> dict[str, Any]:
    team_1, team_2 = (
        None if game.lobby.unbalanced_because else [game.players[key].external_id for key in side]
        for side in game.sides
    )
    return {
        "match_id": match_id,
        "mode": game.lobby.mode,
        "team_1": team_1,
        "team_2": team_2,
        "state": State.FINISHED.value if game.state == State.VOIDED else game.state.value,
        **result_fields(game),
        "reason": game.lobby.unbalanced_because,
    }


def result_fields(game: Game) -> dict[str, Any]:
    winner = None if game.winner is None else game.winner.value or "draw"
    return {"map": game.map, "winner": winner, "voided": game.state == State.VOIDED}
