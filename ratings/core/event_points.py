"""Event points, after Woehammer's player ratings: a win with a weak faction is worth more.

    win rate       = (wins + draws / 2) / games, for the faction over a period
    expected wins  = 5 * win rate, to the nearest step
    points per win = 100 / expected wins
    event score    = (wins + draws / 2) * points per win * size multiplier

The arithmetic is exact, so that a half always rounds up and equal totals always tie.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from math import floor
from typing import NamedTuple, TypeVar

HALF = Fraction(1, 2)

Score = TypeVar("Score")


class EventRules(NamedTuple):
    rounds: int = 5
    # What a player scores for winning as often as their faction does.
    par_score: int = 100
    # Zero leaves expected wins unrounded.
    rounding_step: Fraction = HALF
    least_expected_wins: Fraction = HALF
    # For a faction with no games to go by.
    assumed_win_rate: Fraction = HALF
    # The largest event that earns each multiplier. The last multiplier has no limit.
    size_limits: tuple[int, ...] = (16, 32, 64, 128)
    size_multipliers: tuple[Fraction, ...] = tuple(map(Fraction, ("0.9", "1.0", "1.1", "1.2", "1.3")))
    counted_events: int = 4


class Tally(NamedTuple):
    wins: int = 0
    draws: int = 0
    losses: int = 0

    def __str__(self) -> str:
        return f"{self.wins}–{self.draws}–{self.losses}"

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def won(self) -> Fraction:
        """A draw is half a win."""
        return Fraction(2 * self.wins + self.draws, 2)


def combined(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(*tallies, strict=True)))


def win_rate(faction: Tally, rules: EventRules) -> Fraction:
    return faction.won / faction.games if faction.games else rules.assumed_win_rate


def expected_wins(rate: Fraction, rules: EventRules) -> Fraction:
    wins = rules.rounds * rate
    if step := rules.rounding_step:
        wins = floor(wins / step + HALF) * step
    return max(wins, rules.least_expected_wins)


def points_per_win(rate: Fraction, rules: EventRules) -> Fraction:
    return rules.par_score / expected_wins(rate, rules)


def size_multiplier(players: int, rules: EventRules) -> Fraction:
    return rules.size_multipliers[bisect_left(rules.size_limits, players)]


def event_score(player: Tally, per_win: Fraction, players: int, rules: EventRules) -> Fraction:
    return player.won * per_win * size_multiplier(players, rules)


def counted_and_dropped(
    best_first: Iterable[Score], event_of: Callable[[Score], Hashable], rules: EventRules
) -> tuple[list[Score], list[Score]]:
    """A player's best events count, each once: accounts that were merged may both have played one."""
    counted: dict[Hashable, Score] = {}
    dropped = []
    for score in best_first:
        if len(counted) < rules.counted_events and event_of(score) not in counted:
            counted[event_of(score)] = score
        else:
            dropped.append(score)
    return list(counted.values()), dropped


def places(scores: Sequence[float]) -> list[int]:
    """Gives each score's place. Equal scores share one, as in 1, 2, 2, 4."""
    ascending = sorted(scores)
    return [len(scores) - bisect_right(ascending, score) + 1 for score in scores]
