"""Complaints that a server or a bot passes on."""

from typing import Annotated, Any, Literal

from django.http import HttpRequest
from ninja import Router
from pydantic import BeforeValidator, Field

from elefrac_admin.db.fields import MAX_NOTE_LENGTH
from elefrac_admin.errors import NotFound
from elefrac_admin.names import storable_prose
from elefrac_admin.tablefile.values import folded
from matchmaking.cases.handling import find_complaint, receive_complaint, reply_to
from matchmaking.models import Case, Power
from matchmaking.servers.guards import ServerKey, server_of
from matchmaking.servers.request_fields import Text
from matchmaking.servers.schemas import Answer, AnyId, NamesAPlayer, answers
from ratings.models import Match
from ratings.players.finding import by_player_id
from ratings.players.identities import present_match_id

router = Router(tags=["players"], auth=ServerKey(Power.RESULTS), exclude_defaults=True)

_CATEGORIES = {folded(word): category for category in Case.Category for word in (category, category.label)}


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


class ComplaintNowOut(Answer):
    status: Literal["open", "closed"]
    reply: str = Field(default="", description="Only once a moderator has sent one")


@router.post("complaints", response=answers(ComplaintOut, 404, 409))
def complain(request: HttpRequest, body: ComplaintIn) -> dict[str, Any]:
    """Opens a case about a match for moderators, or joins the one that it has."""
    match = Match.objects.filter(external_id=present_match_id(body.match_id)).first()
    if match is None:
        raise NotFound("match_id: no match has this id. Report its result first.")
    about = by_player_id(body.about) if body.about else None
    if body.about and about is None:
        raise NotFound("about: no player has this id.")
    receive_complaint(
        server_of(request), body.complaint_id, match, body.category, body.text, body.player(), about
    )
    return {"status": "received"}


@router.get("complaints/{path:complaint_id}", response=answers(ComplaintNowOut, 404))
def read_complaint(request: HttpRequest, complaint_id: str) -> dict[str, Any]:
    """Says whether moderators have finished with a complaint, and gives their reply for the player."""
    complaint = find_complaint(server_of(request), complaint_id)
    reply = reply_to(complaint)
    status = "open" if complaint.case.status == Case.Status.OPEN else "closed"
    return {"status": status, "reply": reply.text if reply else ""}
