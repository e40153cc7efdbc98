"""The players of one match, as the engine hands them to a model's formulas."""

from collections.abc import Sequence
from math import sqrt
from typing import Any, NamedTuple

from ratings.core.numbers import ZERO, mean_of, plus
from ratings.core.records import ScoreTerms, Winner

# The engine fills these in. A party of 0 is none, and an unknown stat is NaN.
KNOWN_BEFORE = (
    *("team", "party", "left", "joined_late", "exiles", "assists", "times_exiled", "damage"),
    *("own_score", "rating", "rd", "matches"),
)
# A model fills these in, and the new rating is rating + weight * (for_result + bonus) + catch_up.
TERMS = ("score", "expected", "for_result", "impact", "owed", "bonus", "weight", "catch_up", "rd_after")
# A model that `reads_scores` fills these in too.
SCORE_TERMS = ScoreTerms._fields

# A record with the fields above, and those of its model's own.
Player = Any


class Side(NamedTuple):
    """`rating` is the mean of the players' ratings, and `rd` the root mean square of their RDs."""

    players: Sequence[Player]
    rating: float
    rd: float


class Lineup(NamedTuple):
    players: Sequence[Player]
    side_1: Side
    side_2: Side


def lineup_of(players: Sequence[Player], size_1: int) -> Lineup:
    """The first `size_1` players are side 1."""
    return Lineup(players, side_of(players[:size_1]), side_of(players[size_1:]))


def side_of(players: Sequence[Player]) -> Side:
    ratings = variances = ZERO
    for player in players:
        ratings = plus(ratings, player.rating)
        variances = plus(variances, player.rd * player.rd)
    return Side(players, mean_of(ratings, len(players)), sqrt(mean_of(variances, len(players))))


def side_score(team: float, winner: int, draw_score: float) -> float:
    if winner == Winner.DRAW:
        return draw_score
    return 1.0 if team == winner else 0.0
