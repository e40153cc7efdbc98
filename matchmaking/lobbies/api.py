"""A lobby from its forming to its result."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from django.http import HttpRequest
from ninja import Router
from pydantic import AfterValidator, BeforeValidator, Field

from matchmaking.core.splits import MAX_PLAYERS
from matchmaking.lobbies import changing, forming
from matchmaking.lobbies.places import find_lobby, places_in, players_by_key, sides_of, state_of
from matchmaking.models import Lobby
from matchmaking.servers.guards import server_of
from matchmaking.servers.request_fields import (
    AnyMode,
    Body,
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


class LeaveIn(Body):
    party: list[AnyId] = Field(min_length=1, max_length=MAX_PLAYERS)


class SubstituteIn(Body):
    going: AnyId = Field(alias="out")
    coming: AnyId = Field(alias="in")


class RerollLobbyIn(Body):
    attempt: Placement = Field(description="1, then 2 and so on")


class CancelIn(Body):
    reason: Label = None


class LobbyNowOut(Answer):
    match_id: str
    mode: str
    state: Literal["open", "finished", "cancelled"]
    team_1: list[str] | None
    team_2: list[str] | None
    reason: str = Field(default="", description="Only if the teams are null, or a reroll changed nothing")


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
