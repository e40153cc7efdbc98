"""The one call whose answer holds ratings."""

import re
from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Router
from pydantic import BaseModel, Field

from elefrac_admin.errors import Refusal
from matchmaking.backend.feed import audit_reading, ratings_after
from matchmaking.models import Power
from matchmaking.servers.guards import ServerKey, server_of
from matchmaking.servers.schemas import answers

router = Router(tags=["ratings"], auth=ServerKey(Power.RATINGS), exclude_defaults=True)


class RatingOut(BaseModel):
    player_id: str
    rating: float
    rd: float = Field(description="As of this answer. It grows with time away, and that is not sent")
    matches: int
    mode: str = Field(default="", description="Only under rules with a rating per mode")


class RatingsOut(BaseModel):
    players: list[RatingOut]
    next: str = Field(description="Send it as `after` in the next call")
    more: bool = Field(description="Another page is ready now")
    reset: bool = Field(default=False, description="Only if your copy must be emptied before this page")


@router.get("ratings", response=answers(RatingsOut))
def read_ratings(request: HttpRequest, response: HttpResponse, after: str = "") -> dict[str, Any]:
    """Gives every rating, a page at a time. With `after`, it gives only those that have changed since."""
    if after and not re.fullmatch("[0-9a-f]{32}", after):
        raise Refusal("after: expected the `next` of an earlier answer. Leave it out to start afresh.")
    audit_reading(server_of(request))
    response["Cache-Control"] = "no-store"
    return ratings_after(after or None)._asdict()
