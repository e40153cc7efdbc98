"""The ledger as arrays. A match's lines are stored as the bytes of one such array."""

from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, datetime, timedelta
from math import isnan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratings.core.records import Change, ScoreTerms, Standing

Array = NDArray[Any]
# The standing after each player's last rated match, by pool.
Standings = dict[int, dict[str, Standing]]

EPOCH, INSTANT = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
MICROSECONDS_A_WEEK = timedelta(weeks=1) // INSTANT

# A line also holds where the one before it ended, so that a ledger can be rewound without a search.
PREVIOUS = ("previous_rating", "previous_rd", "previous_volatility", "previous_at")
# This is a storage format. NaN is "none", and a float holds any key or time exactly.
LINE = np.dtype([(term, "<f8") for term in (*Change._fields, *PREVIOUS)])
# It is stored beside the lines, and only under rules that read scores or sides.
SCORE_TERMS = np.dtype([(term, "<f8") for term in ScoreTerms._fields])


def microseconds(moment: datetime) -> int:
    return (moment - EPOCH) // INSTANT


def moment_of(microseconds: float) -> datetime:
    return EPOCH + int(microseconds) * INSTANT


class Lines(NamedTuple):
    """Lines of any players' ledgers, each with its match's key, time and pool."""

    terms: Array
    match: Array
    at: Array
    pool: Array

    def where(self, chosen: Array | slice) -> "Lines":
        return Lines(*(column[chosen] for column in self))


def main_pool(standings: Mapping[str, Standing]) -> str:
    """Lists show the rating of a player's most played mode."""
    return max(sorted(standings), key=lambda pool: standings[pool].matches, default="")


def changes_in(terms: Array) -> list[Change]:
    return [
        Change(int(player), int(number), *(None if isnan(term) else term for term in rest))  # type: ignore[arg-type]
        for player, number, *rest in terms[list(Change._fields)].tolist()
    ]


def standings_before(terms: Array) -> dict[int, Standing]:
    """Gives, by player, what one match's lines were rated from."""
    rows = terms[["player", "number", "rating_before", "rd_before", "previous_volatility"]].tolist()
    return {
        int(player): Standing(rating, rd, volatility, int(number) - 1)
        for player, number, rating, rd, volatility in rows
    }


def rewound(ends: Mapping[int, Mapping[str, Standing]], undone: Iterable[Lines]) -> Standings:
    """The ends of these players' ledgers without the `undone` lines, which are the last of each."""
    standings = {player: dict(by_pool) for player, by_pool in ends.items()}
    for lines in undone:
        earliest = _earliest(lines, ends.keys())
        previous = earliest.terms[["player", "number", *PREVIOUS]].tolist()
        for pool, (player, number, rating, rd, volatility, at) in zip(
            earliest.pool.tolist(), previous, strict=True
        ):
            by_pool = standings[int(player)]
            if number == 1:
                by_pool.pop(pool, None)
            elif pool in by_pool and number <= by_pool[pool].matches:
                by_pool[pool] = Standing(rating, rd, volatility, int(number) - 1, moment_of(at))
    return {player: by_pool for player, by_pool in standings.items() if by_pool}


def _earliest(lines: Lines, players: Collection[int]) -> Lines:
    """The first of these lines in each of the players' ledgers."""
    lines = lines.where(np.isin(lines.terms["player"], list(players)))
    lines = lines.where(np.lexsort((lines.terms["number"], lines.pool, lines.terms["player"])))
    player, first = lines.terms["player"], np.ones(len(lines.terms), bool)
    first[1:] = (player[1:] != player[:-1]) | (lines.pool[1:] != lines.pool[:-1])
    return lines.where(first)


def ends_to_json(by_pool: Mapping[str, Standing]) -> dict[str, list[float]]:
    return {pool: [*end[:-1], microseconds(end.rated_at or EPOCH)] for pool, end in by_pool.items()}


def ends_from_json(stored: Mapping[str, Any]) -> dict[str, Standing]:
    return {pool: Standing._make((*end[:-1], moment_of(end[-1]))) for pool, end in stored.items()}
