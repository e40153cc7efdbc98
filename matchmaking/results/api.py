import json
from contextlib import suppress
from typing import Any

from django.http import HttpRequest
from django.utils import timezone
from ninja import Body, NinjaAPI, Swagger
from pydantic import SkipValidation

from elefrac_admin.errors import Conflict
from matchmaking.api import lobbies, pickups, players, schemas, waves
from matchmaking.api.guards import ServerKey, Utf8Json, body_text, explain_errors, server_of
from matchmaking.api.ignored import listing_ignored_fields, unknown_fields
from matchmaking.services.results import intake
from matchmaking.services.results.bodies import ResultIn
from matchmaking.services.results.reading import read_result
from ratings.core.reports import MAX_ROSTER
from ratings.services.players.finding import by_discord_id

api = NinjaAPI(
    title="Game servers and bots",
    version="1",
    description=(
        "Run a night of games: lobbies, results, pickups and complaints. Every call is safe to send again."
    ),
    urls_namespace="api",
    auth=ServerKey(),
    parser=Utf8Json(),
    # Swagger's validator is another host.
    docs=Swagger(settings={"validatorUrl": None, "defaultModelsExpandDepth": 0}),
)
explain_errors(api)
api.add_decorator(listing_ignored_fields)
api.add_router("", lobbies.router)
api.add_router("", players.router)
api.add_router("pickups", pickups.router)
api.add_router("", waves.router)


@api.post("results", response=schemas.answers(schemas.ResultOut), exclude_defaults=True)
def report_result(request: HttpRequest, body: Body[SkipValidation[ResultIn]]) -> dict[str, Any]:
    """Stores a scoreboard, even a flawed one. Any 200 means that it is safe with us, so stop retrying."""
    ignored = unknown_fields(ResultIn, body)
    text = json.dumps(body) if _name_by_discord_ids(body) else body_text(request)
    receipt = intake.receive_result(server_of(request), read_result(body, timezone.now()), text)
    return receipt._asdict() | {"ignored": ignored}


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
