"""A player's ledger, with adjustments and carried ratings in their places."""

from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Q

from ratings.core.days import Played
from ratings.core.ledger import EPOCH, LINE, changes_in
from ratings.core.records import Change
from ratings.ledger.reading import played_by
from ratings.models import (
    CarriedRating,
    Correction,
    Generation,
    IsLive,
    Match,
    Participant,
    PlayerRating,
    RatingHistory,
)

# A page of all of a longer history would be slow, so it opens on the latest part.
LONG_HISTORY, RECENT_MATCHES = 2000, 500


class MatchLine(NamedTuple):
    match: int
    played: Played
    mode: str
    terms: Change

    @property
    def result(self) -> str:
        return {1.0: "Win", 0.0: "Loss"}.get(self.terms.score, "Draw")

    def __getattr__(self, term: str) -> Any:
        return getattr(self.terms, term)


class AdjustmentLine(NamedTuple):
    """Has the attributes that the ledger's table asks of a `MatchLine`."""

    correction: Correction
    number: float
    played: Played
    rating_before: float
    change: float
    rating_after: float


class Recent(NamedTuple):
    """The keys of a player's latest matches, and of their own lines on those scoreboards."""

    matches: list[int]
    appearances: list[int]


def recent_part(player: int, mode: str = "") -> Recent | None:
    """Returns `None` if the player has few enough matches to show them all."""
    theirs = Participant.objects.filter(IsLive("match__imported_by"), player=player)
    if not theirs[LONG_HISTORY:].exists():
        return None
    if mode:
        theirs = theirs.filter(match__mode=mode)
    latest_first = theirs.order_by("-match__played_at", "-match__external_id")
    keys = list(latest_first.values_list("match", "pk")[:RECENT_MATCHES])
    return Recent([match for match, _ in keys], [appearance for _, appearance in keys])


def match_lines(
    generation: Generation, player: int, pool: str, recent: Recent | None = None
) -> list[MatchLine]:
    """The lines come oldest first."""
    which = Q(match__among=recent.matches) if recent else played_by(generation, [player])
    history = RatingHistory.objects.filter(which, generation=generation)
    rows = history.values_list("match", "played_at", "mode", "lines")
    matches = [row for row in rows if generation.model.pool_for(row[2]) == pool]
    terms = np.frombuffer(b"".join(row[3] for row in matches), LINE)
    owner = np.arange(len(matches)).repeat([len(row[3]) // LINE.itemsize for row in matches])
    own = np.flatnonzero(terms["player"] == player)
    own = own[terms["number"][own].argsort()]
    lines = zip((matches[n] for n in owner[own].tolist()), changes_in(terms[own]), strict=True)
    # A join would lose the lines of a deleted match that waits for a replay.
    with_no_time = Match.with_hidden.filter(pk__among=[row[0] for row in matches], played_on__isnull=False)
    days = dict(with_no_time.values_list("pk", "played_on"))
    return [MatchLine(key, Played(at, days.get(key)), mode, change) for (key, at, mode, _), change in lines]


def adjustments_of(player: int) -> list[Correction | CarriedRating]:
    theirs = Q(player=player) | Q(player__merged_into=player)
    carried = CarriedRating.objects.in_force().filter(theirs).select_related("correction")
    by_hand = Correction.objects.in_force(Correction.Kind.ADJUST).filter(theirs).order_by("since", "pk")
    return [*carried, *by_hand]


def full_ledger(
    current: PlayerRating, lines: list[MatchLine], adjustments: list[Correction | CarriedRating]
) -> list[Any]:
    """The ledger runs from the oldest line to the newest."""
    ledger: list[Any] = []
    for event in sorted([*lines, *adjustments], key=lambda event: _time_of(event) or EPOCH):
        if isinstance(event, MatchLine):
            ledger.append(event)
            continue
        # An adjustment has no number of its own, and sorts just after the line before it.
        number = (ledger[-1].number if ledger else 0) + 1e-6
        before = ledger[-1].rating_after if ledger else current.origin.rating
        if isinstance(event, CarriedRating):
            at = event.at or current.first_rated_at or event.correction.applied_at or EPOCH
            # A rating that was carried with no time is listed with the first match.
            is_with_first = not event.at and lines and lines[0].played.at == at
            when = lines[0].played if is_with_first else Played(at)
            change = event.rating - before
            ledger.append(AdjustmentLine(event.correction, number, when, before, change, event.rating))
        elif isinstance(event, Correction) and event.since and event.points:
            after = before + event.points
            ledger.append(AdjustmentLine(event, number, Played(event.since), before, event.points, after))
    return ledger


def _time_of(event: Any) -> datetime | None:
    if isinstance(event, MatchLine):
        return event.played.at
    return event.at if isinstance(event, CarriedRating) else event.since
