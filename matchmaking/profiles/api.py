"""What a server or a bot can tell us about players, and what it may know of them."""

from typing import Annotated, Any, Literal

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BeforeValidator, Field

from elefrac_admin.errors import NotFound
from elefrac_admin.names import storable_prose
from elefrac_admin.tablefile.values import folded
from elefrac_admin.web.fields import MAX_NOTE_LENGTH
from matchmaking.api import schemas
from matchmaking.api.guards import server_of
from matchmaking.api.schemas import Answer, AnyId, NamesAPlayer, answers
from matchmaking.models import Case
from matchmaking.request_fields import Text
from matchmaking.services.cases.handling import receive_complaint
from ratings.models import Match, Player
from ratings.services.players.finding import by_player_id, find_player
from ratings.services.players.identities import present_match_id
from ratings.services.players.reports import report_players
from ratings.services.players.results import record_by_mode

router = Router(tags=["players"], exclude_defaults=True)

_CATEGORIES = {folded(word): category for category in Case.Category for word in (category, category.label)}


class RecordOut(Answer):
    player_id: str
    player_name: str
    matches: int
    wins: int
    losses: int
    draws: int


class ComplaintIn(NamesAPlayer):
    complaint_id: Text = Field(description="Your own id for it, which makes a retry safe")
    match_id: Text
    category: Annotated[Case.Category, BeforeValidator(lambda sent: _CATEGORIES.get(folded(sent), sent))]
    text: Annotated[
        str,
        Field(min_length=1, max_length=MAX_NOTE_LENGTH),
        BeforeValidator(lambda sent: storable_prose(sent) if isinstance(sent, str) else sent),
    ]
    about: AnyId | None = None


class ComplaintOut(Answer):
    status: Literal["received"]


@router.post("players", response=answers(schemas.PlayersOut))
def report_player_details(request: HttpRequest, body: schemas.PlayersIn) -> dict[str, Any]:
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


@router.post("complaints", response=answers(ComplaintOut, 404, 409))
def complain(request: HttpRequest, body: ComplaintIn) -> dict[str, Any]:
    """Opens a case about a match for moderators, or joins the one that it has."""
    match = Match.objects.filter(external_id=present_match_id(body.match_id)).first()
    if match is None:
        raise NotFound("match_id: no match has this id. Report its result first.")
    about = by_player_id(body.about) if body.about else None
    if body.about and about is None:
        raise NotFound("about: no player has this id.")
    sent_id = f"{server_of(request).name}\n{body.complaint_id}"
    receive_complaint(sent_id, match, body.category, body.text, body.player(), about)
    return {"status": "received"}


def _record_of(player: Player) -> dict[str, Any]:
    modes = record_by_mode(player)
    totals = {name: sum(getattr(mode, name) for mode in modes) for name in ("wins", "losses", "draws")}
    return {
        "player_id": player.external_id,
        "player_name": player.name,
        "matches": sum(totals.values()),
        **totals,
    }
