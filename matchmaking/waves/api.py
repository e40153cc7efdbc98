"""Queue waves: a server sends its whole queue when its timer fires."""

from typing import Annotated, Any

from django.http import HttpRequest
from more_itertools import duplicates_everseen, first
from ninja import Router
from pydantic import BaseModel, Field, ValidationInfo, field_validator

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from matchmaking.core.queue_wave import Wait
from matchmaking.core.queue_wave.forming import match_id_of
from matchmaking.core.splits import MAX_PLAYERS
from matchmaking.models import Power
from matchmaking.servers.guards import ServerKey, server_of
from matchmaking.servers.repeats import takes_its_own_locks
from matchmaking.servers.request_fields import AnyMode, Body, Call, Moment, Placement, Text
from matchmaking.servers.schemas import Answer, Party, answers
from matchmaking.waves.receiving import SentTicket, receive_wave
from ratings.models import is_balanced, mode_choices, mode_label

router = Router(tags=["waves"], auth=ServerKey(Power.TEAMS), exclude_defaults=True)

MAX_QUEUE = 10_000
# The cost of an exact split doubles with each player on a side.
LARGE_SIDE, MAX_QUEUE_FOR_LARGE_SIDES = 13, 500
MAX_ID_LENGTH = MAX_TEXT_LENGTH - len(match_id_of("", MAX_QUEUE))


class TicketIn(Body):
    party: Party
    accepted: bool = Field(default=True, description="Whether its invitation was accepted")


class WaveIn(Call):
    wave_id: Text = Field(description="Its lobbies get this id with -1, -2 and so on")
    mode: AnyMode
    side_size: Annotated[Placement, Field(le=MAX_PLAYERS // 2)] = 5
    tickets: list[TicketIn] = Field(max_length=MAX_QUEUE, description="In the order in which they queued")
    formed_at: Moment | None = None

    @field_validator("wave_id")
    @classmethod
    def _leaves_room_for_a_number(cls, wave_id: str) -> str:
        if len(wave_id) > MAX_ID_LENGTH:
            raise ValueError(f"expected at most {MAX_ID_LENGTH} characters")
        return wave_id

    @field_validator("mode")
    @classmethod
    def _has_sides(cls, mode: str) -> str:
        if not is_balanced(mode):
            balanced = sorted(key for key, _ in mode_choices() if is_balanced(key))
            raise ValueError(f"{mode_label(mode)} is never balanced; expected {', '.join(balanced)}")
        return mode

    @field_validator("tickets")
    @classmethod
    def _is_one_queue(cls, tickets: list[TicketIn], known: ValidationInfo) -> list[TicketIn]:
        players = [player for ticket in tickets for player in ticket.party]
        if twice := first(duplicates_everseen(players), None):
            raise ValueError(f"{twice} is on two tickets")
        limit = MAX_QUEUE_FOR_LARGE_SIDES if known.data.get("side_size", 0) >= LARGE_SIDE else MAX_QUEUE
        if len(players) > limit:
            raise ValueError(
                f"a wave of this side size holds at most {limit:,} players, not {len(players):,}"
            )
        return tickets


class WaveLobbyOut(BaseModel):
    match_id: str
    team_1: list[str]
    team_2: list[str]


class WaitingOut(BaseModel):
    party: list[str]
    code: Wait
    reason: str = Field(description="May be shown to the players")


class WaveOut(Answer):
    wave_id: str
    lobbies: list[WaveLobbyOut]
    waiting: list[WaitingOut]


@router.post("waves", response=answers(WaveOut, 409))
@takes_its_own_locks
def form_wave(request: HttpRequest, body: WaveIn) -> dict[str, Any]:
    """Makes lobbies of a whole queue, and says who waits. Asking again gives the same answer."""
    sent = [SentTicket(ticket.party, ticket.accepted) for ticket in body.tickets]
    wave = receive_wave(server_of(request), body.wave_id, body.mode, body.side_size, sent, body.formed_at)
    lobbies: dict[int, dict[str, Any]] = {
        number: {"match_id": match_id_of(body.wave_id, number), "team_1": [], "team_2": []}
        for number in range(1, wave.lobby_count + 1)
    }
    waiting = []
    # The answer uses the ids as they were sent, and in queue order, which says nothing of ratings.
    for (party, _), ticket in zip(sent, wave.tickets, strict=True):
        if ticket.lobby:
            lobbies[ticket.lobby][f"team_{ticket.team}"] += party
        else:
            waiting.append({"party": party, "code": ticket.wait, "reason": ticket.reason})
    return {"wave_id": body.wave_id, "lobbies": list(lobbies.values()), "waiting": waiting}
