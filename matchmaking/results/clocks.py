"""Notices a game server whose clock is off."""

from datetime import datetime, timedelta

from elefrac_admin.web.formats import span
from matchmaking.models import Lobby

TOLERATED = timedelta(minutes=5)


def clock_error(match_id: str, played_at: datetime, received_at: datetime) -> str:
    """Says what shows that the clock is off, if anything. A merely old result may be from a backlog."""
    if played_at - received_at > TOLERATED:
        return f"{span(received_at, played_at)} after it arrived"
    lobby = Lobby.objects.filter(external_id=match_id, formed_at__gt=played_at + TOLERATED).first()
    return f"{span(played_at, lobby.formed_at)} before its lobby was formed" if lobby else ""
