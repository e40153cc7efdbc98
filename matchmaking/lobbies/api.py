"""A lobby from its forming to its result."""

from typing import Any, Literal

from django.http import HttpRequest
from ninja import Router
from pydantic import Field

from matchmaking.api import schemas
from matchmaking.api.guards import server_of
from matchmaking.api.schemas import Answer, AnyId, answers
from matchmaking.core.splits import MAX_PLAYERS
from matchmaking.models import Lobby
from matchmaking.request_fields import AnyWinner, Body, Label, Moment, Placement, Score, Seconds
from matchmaking.services.lobbies import changing, forming
from matchmaking.services.lobbies.state import find_lobby, places_in, players_by_key, sides_of, state_of
from matchmaking.services.results.winners import Outcome, report_lobby
from ratings.core.records import Winner

router = Router(tags=["lobbies"], exclude_defaults=True)


class LeaveIn(Body):
    party: list[AnyId] = Field(min_length=1, max_length=MAX_PLAYERS)


class SubstituteIn(Body):
    going: AnyId = Field(alias="out")
    coming: AnyId = Field(alias="in")


class RerollLobbyIn(Body):
    attempt: Placement = Field(description="1, then 2 and so on")


class CancelIn(Body):
    reason: Label = None


class WinnerIn(Body):
    winner: AnyWinner
    played_at: Moment | None = Field(default=None, description="By default the time of the first call")
    team_1_score: Score | None = None
    team_2_score: Score | None = None
    map: Label = None
    duration: Seconds | None = None
    left: list[AnyId] = Field(
        default=[], max_length=MAX_PLAYERS, description="Those who quit during the game"
    )


class LobbyNowOut(Answer):
    match_id: str
    mode: str
    state: Literal["open", "finished", "cancelled"]
    team_1: list[str] | None
    team_2: list[str] | None
    reason: str = Field(default="", description="Only if the teams are null, or a reroll changed nothing")


CHANGE_ANSWERS = answers(LobbyNowOut, 404, 409)


@router.post("lobbies", response=answers(schemas.LobbyOut, 409))
def form_lobby(request: HttpRequest, body: schemas.LobbyIn) -> dict[str, Any]:
    """Splits parties into two sides. Asking again gives the first answer, whatever has changed since."""
    sides = forming.form_lobby(
        server_of(request), body.match_id, body.mode, body.parties, body.formed_at, body.keep_apart
    )
    return {"match_id": body.match_id, **sides._asdict()}


@router.post("lobbies/{path:match_id}/join", response=answers(schemas.JoinOut, 404, 409))
def join_lobby(request: HttpRequest, match_id: str, body: schemas.JoinIn) -> dict[str, Any]:
    """Finds the side for a party that arrives after the split."""
    team, reason = forming.join_lobby(server_of(request), match_id, body.party)
    return {"team": team, "reason": reason}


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
    return _described(match_id, lobby, changing.reroll(server_of(request), lobby, body.attempt))


@router.post("lobbies/{path:match_id}/cancel", response=CHANGE_ANSWERS)
def cancel_lobby(request: HttpRequest, match_id: str, body: CancelIn | None = None) -> dict[str, Any]:
    """Calls the game off. It is never reported missing, and a result for it is held."""
    lobby = find_lobby(match_id)
    changing.cancel(server_of(request), lobby, (body and body.reason) or "")
    return _described(match_id, lobby)


@router.post("lobbies/{path:match_id}/result", response=answers(schemas.ResultOut, 404, 409))
def report_winner(request: HttpRequest, match_id: str, body: WinnerIn) -> dict[str, Any]:
    """Reports who won, for the lobby's present sides. A different winner later is held."""
    outcome = Outcome(**dict(body))._replace(winner=Winner.DRAW if body.winner == "draw" else body.winner)
    return report_lobby(server_of(request), find_lobby(match_id), outcome)._asdict()


# It comes last, because its path would also take the others' last part for a part of the id.
@router.get("lobbies/{path:match_id}", response=answers(LobbyNowOut, 404))
def read_lobby(request: HttpRequest, match_id: str) -> dict[str, Any]:
    """Describes a lobby as it stands now."""
    return _described(match_id, find_lobby(match_id))


def _read_ids_that_end_in(call: str) -> None:
    """Such an id has the path of that call, which would otherwise refuse to be read."""

    def read(request: HttpRequest, match_id: str) -> dict[str, Any]:
        return read_lobby(request, f"{match_id}/{call}")

    router.get(
        f"lobbies/{{path:match_id}}/{call}", response=answers(LobbyNowOut, 404), include_in_schema=False
    )(read)


for _call in ("join", "leave", "substitute", "reroll", "cancel", "result"):
    _read_ids_that_end_in(_call)


def _described(match_id: str, lobby: Lobby, reason: str = "") -> dict[str, Any]:
    # The state comes first, so that a finished lobby is never shown with sides that it had earlier.
    state, places = state_of(lobby), places_in(lobby)
    players = players_by_key(places)
    team_1, team_2 = (
        None if lobby.unbalanced_because else [players[key].external_id for key in side]
        for side in sides_of(places)
    )
    return {
        "match_id": match_id,
        "mode": lobby.mode,
        "state": state.value,
        "team_1": team_1,
        "team_2": team_2,
        "reason": reason or lobby.unbalanced_because,
    }
