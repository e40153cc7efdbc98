"""The players of one match, as the engine hands them to a model's formulas."""

from collections.abc import Sequence
from math import sqrt
from typing import Generic, NamedTuple, Protocol, TypeVar

from ratings.core.numbers import ZERO, mean_of, plus
from ratings.core.records import Winner


class Player(Protocol):
    """One human in the match that is being rated. A model adds its own fields in a subclass.

    The engine makes a NumPy record from these annotations, so each is an `int` or a `float`.
    """

    # The engine fills these in. `seat` is their place among the batch's seats, and a party of 0 is none.
    seat: int
    team: float
    party: float
    # Each of these two is 1 or 0.
    left: float
    joined_late: float
    # An unknown stat is NaN.
    exiles: float
    assists: float
    times_exiled: float
    damage: float
    own_score: float
    # This is where they stood before the match.
    rating: float
    rd: float
    matches: float

    # A model fills these in, and the new rating is rating + weight * (for_result + bonus) + catch_up.
    score: float
    expected: float
    for_result: float
    impact: float
    owed: float
    bonus: float
    weight: float
    catch_up: float
    rd_after: float

    # A model that `reads_scores` fills these in too. They are its `ScoreTerms`.
    for_margin: float
    for_own_score: float
    side_advantage: float


# It stands for one model's own kind of `Player`.
P = TypeVar("P", bound=Player, covariant=True)


class Side(NamedTuple, Generic[P]):
    """`rating` is the mean of the players' ratings, and `rd` the root mean square of their RDs."""

    players: Sequence[P]
    rating: float
    rd: float


class Lineup(NamedTuple, Generic[P]):
    players: Sequence[P]
    side_1: Side[P]
    side_2: Side[P]


def lineup_of(players: Sequence[P], size_1: int) -> Lineup[P]:
    """The first `size_1` players are side 1."""
    return Lineup(players, side_of(players[:size_1]), side_of(players[size_1:]))


def side_of(players: Sequence[P]) -> Side[P]:
    ratings = variances = ZERO
    for player in players:
        ratings = plus(ratings, player.rating)
        variances = plus(variances, player.rd * player.rd)
    return Side(players, mean_of(ratings, len(players)), sqrt(mean_of(variances, len(players))))


def side_score(team: float, winner: int, draw_score: float) -> float:
    if winner == Winner.DRAW:
        return draw_score
    return 1.0 if team == winner else 0.0
