"""A player's ledger, with the adjustments made by hand in their places."""

from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Q

from ratings.core.ledger import LINE, changes_in
from ratings.core.records import Change
from ratings.models import Correction, Generation, PlayerRating, RatingHistory
from ratings.services.ledger.reading import played_by


class MatchLine(NamedTuple):
    match: int
    played_at: datetime
    mode: str
    terms: Change

    def __getattr__(self, term: str) -> Any:
        return getattr(self.terms, term)


class AdjustmentLine(NamedTuple):
    """Has the attributes that the ledger's table asks of a `MatchLine`."""

    correction: Correction
    number: float
    played_at: datetime
    rating_before: float
    change: float
    rating_after: float


def match_lines(generation: Generation, player: int, pool: str) -> list[MatchLine]:
    """Each player's reports come oldest first."""
    history = RatingHistory.objects.filter(played_by(generation, [player]), generation=generation)
    rows = history.values_list("match", "played_at", "mode", "lines")
    matches = [row for row in rows if generation.model.pool_for(row[2]) == pool]
    terms = np.frombuffer(b"".join(row[3] for row in matches), LINE)
    owner = np.arange(len(matches)).repeat([len(row[3]) // LINE.itemsize for row in matches])
    own = np.flatnonzero(terms["player"] == player)
    own = own[terms["number"][own].argsort()]
    lines = zip(owner[own].tolist(), changes_in(terms[own]), strict=True)
    return [MatchLine._make((*matches[n][:3], change)) for n, change in lines]


def adjustments_of(player: int) -> list[Correction]:
    theirs = Q(player=player) | Q(player__merged_into=player)
    return list(Correction.objects.in_force(Correction.Kind.ADJUST).filter(theirs).order_by("since", "pk"))


def full_ledger(current: PlayerRating, lines: list[MatchLine], adjustments: list[Correction]) -> list[Any]:
    """Each player's reports come oldest first."""
    events: list[Any] = [*lines, *adjustments]
    events.sort(key=lambda event: getattr(event, "played_at", None) or event.since)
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
