"""A player's ledger, with the adjustments made by hand in their places."""

from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from ratings.models import Correction, PlayerRating, RatingHistory


class AdjustmentLine(NamedTuple):
    """Has the attributes that the ledger's table asks of a `RatingHistory`."""

    correction: Correction
    number: float
    played_at: datetime
    rating_before: float
    change: float
    rating_after: float


def adjustments_of(player: int) -> list[Correction]:
    theirs = Q(player=player) | Q(player__merged_into=player)
    return list(Correction.objects.in_force(Correction.Kind.ADJUST).filter(theirs).order_by("since", "pk"))


def full_ledger(
    current: PlayerRating, lines: QuerySet[RatingHistory], adjustments: list[Correction]
) -> list[Any]:
    """Oldest first."""
    events: list[Any] = [*lines.order_by("number"), *adjustments]
    events.sort(key=lambda event: getattr(event, "since", None) or event.played_at)
    ledger: list[Any] = []
    for event in events:
        if isinstance(event, Correction) and event.since and event.points:
            number, before = (
                (ledger[-1].number, ledger[-1].rating_after) if ledger else (0, current.origin.rating)
            )
            event = AdjustmentLine(
                event, number + 1e-6, event.since, before, event.points, before + event.points
            )
        ledger.append(event)
    return ledger
