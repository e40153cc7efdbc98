"""The two ways in which a server reports a game: its whole scoreboard, or only who won."""

import json
from contextlib import suppress
from typing import Any, Literal

import ninja
from django.http import HttpRequest
from django.utils import timezone
from ninja import Router
from pydantic import Field, SkipValidation

from elefrac_admin.errors import Conflict
from matchmaking.lobbies.api import read_ids_that_end_in
from matchmaking.lobbies.game import find_lobby
from matchmaking.models import Power
from matchmaking.results import intake
from matchmaking.results.bodies import ResultIn
from matchmaking.results.reading import read_result
from matchmaking.results.winners import Outcome, report_lobby
from matchmaking.servers.guards import ServerKey, body_text, server_of
from matchmaking.servers.ignored_fields import unknown_fields
from matchmaking.servers.repeats import takes_its_own_locks
from matchmaking.servers.request_fields import AnyWinner, Call, Label, Moment, Score, Seconds
from matchmaking.servers.schemas import Answer, AnyId, answers
from ratings.core.records import Winner
from ratings.core.reports import MAX_ROSTER
from ratings.players.finding import by_discord_id

router = Router(tags=["results"], auth=ServerKey(Power.RESULTS), exclude_defaults=True)


class ResultOut(Answer):
    match_id: str = Field(description="The match that it was filed under")
    status: Literal["accepted", "duplicate", "refiled", "held"]
    reason: str = Field(default="", description="Only if it is held")
    warnings: list[str] = Field(default=[], description="What was cleaned or dropped, if anything")


class WinnerIn(Call):
    winner: AnyWinner
    played_at: Moment | None = Field(default=None, description="By default the time of the first call")
    team_1_score: Score | None = None
    team_2_score: Score | None = None
    map: Label = None
    duration: Seconds | None = None
    left: list[AnyId] = Field(default=[], max_length=MAX_ROSTER, description="Those who quit during the game")


@router.post("results", response=answers(ResultOut))
@takes_its_own_locks
def report_result(request: HttpRequest, body: ninja.Body[SkipValidation[ResultIn]]) -> dict[str, Any]:
    """Stores a scoreboard, even a flawed one. Any 200 means that it is safe with us, so stop retrying."""
    ignored = unknown_fields(ResultIn, body)
    text = json.dumps(body) if _name_by_discord_ids(body) else body_text(request)
    receipt = intake.receive_result(server_of(request), read_result(body, timezone.now()), text)
    return receipt._asdict() | {"ignored": ignored}


@router.post("lobbies/{path:match_id}/result", response=answers(ResultOut, 404, 409))
def report_winner(request: HttpRequest, match_id: str, body: WinnerIn) -> dict[str, Any]:
    """Reports who won, for the lobby's present sides. A different winner later is held."""
    given = body.model_dump(exclude={"request_id", "winner"})
    outcome = Outcome(Winner.DRAW if body.winner == "draw" else body.winner, **given)
    return report_lobby(server_of(request), find_lobby(match_id), outcome)._asdict()


def _name_by_discord_ids(sent: Any) -> bool:
    """Fills in the player id of each line that has only a known Discord id, and says if there was any."""
    lines = sent.get("players") if isinstance(sent, dict) else None
    found = False
    for line in lines[:MAX_ROSTER] if isinstance(lines, list) else ():
        if isinstance(line, dict) and not line.get("player_id") and str(line.get("discord_id")).isalnum():
            with suppress(Conflict):  # A line with no id is held for staff.
                if line.get("discord_id") and (player := by_discord_id(str(line["discord_id"]))):
                    line["player_id"], found = player.external_id, True
    return found


read_ids_that_end_in("result", router)
