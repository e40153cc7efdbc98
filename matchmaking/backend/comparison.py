"""Sets the ratings that a game's own backend has reported beside our ledger.

One difference spreads to everyone whom that player meets, so what matters is where each began: a match whose
players all agreed going in, and not coming out. Players and matches are given by key.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from more_itertools import chunked

from elefrac_admin.db.locks import read_snapshot
from elefrac_admin.jobs.reporting import Progress
from matchmaking.backend.causes import TOLERANCE, Cause, Reported, cause_of
from ratings.ledger.facts import RATING_ORDER
from ratings.models import Generation, Match, Participant, RatingHistory

MATCHES_PER_READ, BEGINNINGS_KEPT = 2000, 20


class Beginning(NamedTuple):
    """Of the players who first differ in a match, it has the one who differs most."""

    match: int
    player: int
    ours: float
    theirs: float
    cause: Cause
    # The correction of ours that explains it, if one does.
    correction: int | None


@dataclass
class Comparison:
    """It counts players' matches that both have rated."""

    compared: int = 0
    agree: int = 0
    beginnings: list[Beginning] = field(default_factory=list)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Comparison":
        beginnings = (Beginning(*one)._replace(cause=Cause(one[4])) for one in stored["beginnings"])
        return cls(stored["compared"], stored["agree"], list(beginnings))


def compare_with_backend(progress: Progress) -> Comparison:
    comparison, latest = Comparison(), dict[tuple[int, str], Reported]()
    progress("Comparing with the backend")
    with read_snapshot():
        live = Generation.live()
        for history, theirs in _matches_rated_by_both(live):
            pool = live.model.pool_for(history.mode)
            lines = {line.player: line for line in history.changes}
            now = {
                player: Reported(history.match_id, line.rating_after, theirs[player])
                for player, line in lines.items()
                if player in theirs
            }
            before = {player: latest[player, pool] for player in lines if (player, pool) in latest}
            differing = [player for player, reported in now.items() if abs(reported.lead) > TOLERANCE]
            comparison.compared += len(now)
            comparison.agree += len(now) - len(differing)
            is_new = differing and all(abs(reported.lead) <= TOLERANCE for reported in before.values())
            if is_new and len(comparison.beginnings) < BEGINNINGS_KEPT:
                player = max(differing, key=lambda one: abs(now[one].lead))
                cause = cause_of(live, history, now, before)
                comparison.beginnings.append(
                    Beginning(history.match_id, player, now[player].ours, now[player].theirs, *cause)
                )
            latest |= {(player, pool): reported for player, reported in now.items()}
    return comparison


def _matches_rated_by_both(live: Generation) -> Iterator[tuple[RatingHistory, dict[int, float]]]:
    """Gives them in rating order, each with the backend's ratings by player."""
    reported = Participant.objects.filter(rating_after__isnull=False)
    matches = Match.objects.filter(pk__in=reported.values("match")).order_by(*RATING_ORDER)
    if not reported.exists():
        return
    for keys in chunked(list(matches.values_list("pk", flat=True)), MATCHES_PER_READ):
        theirs: dict[int, dict[int, Any]] = defaultdict(dict)
        for match, player, rating in reported.filter(match__among=keys).values_list(
            "match", "player", "rating_after"
        ):
            theirs[match][player] = rating
        ours = {row.match_id: row for row in RatingHistory.objects.filter(generation=live, match__among=keys)}
        yield from ((ours[key], theirs[key]) for key in keys if key in ours)
