from typing import Any

from django.http import HttpRequest
from django.utils import timezone
from ninja import Body, NinjaAPI, Swagger
from pydantic import SkipValidation

from elefrac_admin.errors import NotFound
from matchmaking.api import pickups, schemas, waves
from matchmaking.api.guards import ServerKey, Utf8Json, body_text, explain_errors, server_of
from matchmaking.services.lobbies import forming
from matchmaking.services.results import intake
from matchmaking.services.results.bodies import ResultIn
from matchmaking.services.results.reading import read_result
from ratings.services.players.reports import report_players

api = NinjaAPI(
    title="Elemental Fracture game servers",
    version="1",
    description="Balance lobbies and report results. Every call is safe to send again.",
    urls_namespace="api",
    auth=ServerKey(),
    parser=Utf8Json(),
    # Swagger's validator is another host.
    docs=Swagger(settings={"validatorUrl": None, "defaultModelsExpandDepth": 0}),
)
explain_errors(api)
api.add_router("pickups", pickups.router)
api.add_router("", waves.router)


@api.post("players", response=schemas.answers(schemas.PlayersOut))
def report_player_details(request: HttpRequest, body: schemas.PlayersIn) -> dict[str, Any]:
    """Stores names and levels. Levels decide where a new player's rating starts."""
    return report_players([player.report() for player in body.players])._asdict()


@api.post("lobbies", response=schemas.answers(schemas.LobbyOut, 409), exclude_defaults=True)
def form_lobby(request: HttpRequest, body: schemas.LobbyIn) -> dict[str, Any]:
    """Splits parties into two sides. Asking again gives the same sides."""
    sides = forming.form_lobby(server_of(request), body.match_id, body.mode, body.parties, body.formed_at)
    return {"match_id": body.match_id, **sides._asdict()}


@api.post(
    "lobbies/{path:match_id}/join", response=schemas.answers(schemas.JoinOut, 404, 409), exclude_defaults=True
)
def join_lobby(request: HttpRequest, match_id: str, body: schemas.JoinIn) -> dict[str, Any]:
    """Finds the side for a party that arrives after the split."""
    if "\x00" in match_id:  # PostgreSQL cannot even look it up
        raise NotFound("match_id: no lobby has this id.")
    team, reason = forming.join_lobby(match_id, body.party)
    return {"team": team, "reason": reason}


@api.post("results", response=schemas.answers(schemas.ResultOut), exclude_defaults=True)
def report_result(request: HttpRequest, body: Body[SkipValidation[ResultIn]]) -> dict[str, Any]:
    """Stores a scoreboard, even a flawed one. Any 200 means that it is safe with us, so stop retrying."""
    reading = read_result(body, timezone.now())
    return intake.receive_result(server_of(request), reading, body_text(request))._asdict()
