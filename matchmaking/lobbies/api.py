"""A lobby from its forming to its result."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from django.http import HttpRequest
from ninja import Router
from pydantic import AfterValidator, BeforeValidator, Field

from elefrac_admin.db.locks import read_snapshot
from matchmaking.core.splits import MAX_PLAYERS
from matchmaking.lobbies import changing, forming
from matchmaking.lobbies.apart import about_pairs
from matchmaking.lobbies.game import Game, State, find_lobby, game_of
from matchmaking.models import Lobby
from matchmaking.servers.guards import server_of
from matchmaking.servers.request_fields import (
    AnyMode,
    Call,
    Label,
    Moment,
    Placement,
    Text,
)
from matchmaking.servers.schemas import Answer, AnyId, Party, PlayerId, answers, each_player_once

MAX_PAIRS = 200

router = Router(tags=["lobbies"], exclude_defaults=True)


def _one_lobby(parties: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
    players = each_player_once([player for party in parties for player in party])
    if len(players) > MAX_PLAYERS:
        raise ValueError(f"a lobby holds at most {MAX_PLAYERS} players, and this one has {len(players)}")
    return parties


def _few_enough(sent: Any) -> Any:
    """Counts the parties before they are validated, which for a huge list would take seconds."""
    if isinstance(sent, list) and len(sent) > MAX_PLAYERS:
        raise ValueError(f"expected at most {MAX_PLAYERS} players in a lobby, and there are {len(sent):,}")
    return sent


class LobbyIn(Call):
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


class JoinIn(Call):
    party: Party


class JoinOut(Answer):
    team: Literal[1, 2] | None
    reason: str = Field(default="", description="Only if the team is null")


class LeaveIn(Call):
    party: list[AnyId] = Field(min_length=1, max_length=MAX_PLAYERS)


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
    """Splits parties into two sides. Asking again gives the first answer, whatever has changed since."""
    sides = forming.form_lobby(
        server_of(request), body.match_id, body.mode, body.parties, body.formed_at, body.keep_apart
    )
    return {"match_id": body.match_id, **sides._asdict()}


@router.post("lobbies/{path:match_id}/join", response=answers(JoinOut, 404, 409))
def join_lobby(request: HttpRequest, match_id: str, body: JoinIn) -> dict[str, Any]:
    """Finds the side for a party that arrives after the split."""
    lobby = find_lobby(match_id)
    return {"team": changing.join(server_of(request), lobby, body.party), "reason": lobby.unbalanced_because}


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


@router.get("lobbies/{path:match_id}", response=answers(LobbyNowOut, 404))
def read_lobby(request: HttpRequest, match_id: str) -> dict[str, Any]:
    """Describes a lobby as it stands now."""
    return _described(match_id, find_lobby(match_id))


def read_ids_that_end_in(call: str, its_router: Router) -> None:
    """Such an id has the path of that call, which would otherwise refuse to be read."""

    def read(request: HttpRequest, match_id: str) -> dict[str, Any]:
        return read_lobby(request, f"{match_id}/{call}")

    its_router.get(
        f"lobbies/{{path:match_id}}/{call}", response=answers(LobbyNowOut, 404), include_in_schema=False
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
