"""Reads a generation's ledger: by match, by time, by player, and where each player's ends."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

import numpy as np
from django.db.models import Q, QuerySet
from more_itertools import chunked

from elefrac_admin.db.prepared import prepared
from ratings.core.ledger import (
    LINE,
    Lines,
    Standings,
    ends_from_json,
    microseconds,
    rewound,
    standings_before,
)
from ratings.core.records import Change, ScoreTerms, Standing
from ratings.models import Generation, Match, Participant, PlayerRating, RatingHistory

MATCHES_PER_READ = 2000
# Beyond this many players, reading every later match is quicker than picking theirs out.
FEW_PLAYERS = 200


def changes_by_player(generation: Generation, match: Match) -> dict[int, Change]:
    return {change.player: change for row in _history_of(generation.pk, match.pk) for change in row.changes}


def score_terms_of(generation: Generation, matches: Collection[int]) -> dict[int, dict[int, ScoreTerms]]:
    """Gives the terms by match, and then by player."""
    history = RatingHistory.objects.filter(generation=generation, match__among=matches)
    return {row.match_id: row.score_terms for row in history} if generation.model.reads_scores else {}


def standings_going_into(generation: Generation, match: Match) -> dict[int, Standing]:
    packed = (row.lines for row in _history_of(generation.pk, match.pk))
    return standings_before(np.frombuffer(b"".join(packed), LINE))


def read_lines(generation: Generation, which: Q, *, oldest_first: bool = False) -> Iterator[Lines]:
    """Ask for the order only with a range of time: for other matches, SQLite would read the whole ledger."""
    history = RatingHistory.objects.filter(which, generation=generation)
    if oldest_first:
        history = history.order_by("played_at")
    rows = history.values_list("lines", "match", "played_at", "mode")
    for chunk in chunked(rows.iterator(MATCHES_PER_READ), MATCHES_PER_READ):
        packed, matches, times, modes = zip(*chunk, strict=True)
        sizes = [len(lines) // LINE.itemsize for lines in packed]
        of_match = (matches, list(map(microseconds, times)), list(map(generation.model.pool_for, modes)))
        yield Lines(np.frombuffer(b"".join(packed), LINE), *(np.repeat(column, sizes) for column in of_match))


def played_by(generation: Generation, players: Collection[int]) -> Q:
    """Every match that can hold their lines. One that waits for a replay may no longer list them."""
    theirs = Participant.objects.filter(player__in=players).values("match")
    return Q(match__in=theirs.union(generation.stale_marks.values("match_key"), all=True))


def ledger_ends(generation: Generation, players: Collection[int], as_of: datetime | None = None) -> Standings:
    """The standing after each player's last rated match in each pool, for those who have one."""
    ends = {player: ends_from_json(pools) for player, pools in _stored_ends(generation.pk, players)}
    if as_of is None:
        return ends
    ahead = [
        p for p, by_pool in ends.items() if any((end.rated_at or as_of) > as_of for end in by_pool.values())
    ]
    if not ahead:
        return ends
    later = Q(played_at__gt=as_of) & (played_by(generation, ahead) if len(ahead) <= FEW_PLAYERS else Q())
    return rewound(ends, read_lines(generation, later))


@prepared
def _stored_ends(generation: int, players: Collection[int]) -> QuerySet[PlayerRating, Any]:
    stored = PlayerRating.objects.filter(generation=generation, matches__gt=0, player__among=players)
    return stored.values_list("player", "ledger_ends")


@prepared
def _history_of(generation: int, match: int) -> QuerySet[RatingHistory]:
    return RatingHistory.objects.filter(generation=generation, match=match)
