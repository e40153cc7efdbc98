"""The game's rules for one match.

1. The other side becomes one opponent: its mean rating and root-mean-square RD.
2. Glicko-2 rates one game against that opponent, with volatility and RD kept in bounds.
3. The performance bonus is added.
4. Uneven sides scale the change down.

`compiled` hands these formulas to numba as they are, so they keep to floats, tuples and plain loops.
"""

from collections.abc import Mapping, Sequence
from math import nan, sqrt
from typing import NamedTuple

from ratings.core import glicko2, performance
from ratings.core.inactivity import rd_at
from ratings.core.numbers import ZERO, clamp, mean, mean_of, plus, root_mean_square
from ratings.core.performance import Stats
from ratings.core.records import Change, Forecast, MatchRecord, Standing, Winner
from ratings.core.rules import Rules


class Strength(NamedTuple):
    """A player's, or a whole side's, rating and RD at one moment."""

    rating: float
    rd: float


class Seat(NamedTuple):
    """A player as they come to a match."""

    player: int
    team: int | None
    left: bool
    rating: float
    rd: float
    volatility: float
    matches: int


class Lobby(NamedTuple):
    """What everyone in a match is measured against."""

    side_1: Strength
    side_2: Strength
    mean_rating: float
    weight: float
    stat_means: Stats
    has_bonus: bool


def combine(side: Sequence[Strength]) -> Strength:
    return Strength(mean([p.rating for p in side]), root_mean_square([p.rd for p in side]))


def expected_score(rating: float, opponent_rating: float, opponent_rd: float, rules: Rules) -> float:
    return glicko2.expected_score(
        (rating - rules.centre) / rules.scale,
        (opponent_rating - rules.centre) / rules.scale,
        opponent_rd / rules.scale,
    )


def forecast(side_1: Strength, side_2: Strength, rules: Rules) -> Forecast:
    joint_rd = sqrt(side_1.rd * side_1.rd + side_2.rd * side_2.rd)
    chance = expected_score(side_1.rating, side_2.rating, joint_rd, rules)
    return Forecast(side_1.rating, side_2.rating, chance)


def glicko_step(
    rd: float, volatility: float, opponent_rd: float, score: float, expected: float, rules: Rules
) -> tuple[float, float, float]:
    """One game's rating change, new RD and new volatility."""
    phi, opponent_phi = rd / rules.scale, opponent_rd / rules.scale
    v = 1 / glicko2.information(expected, opponent_phi)
    surprise = glicko2.surprise(score, expected, opponent_phi)
    sigma = min(rules.max_volatility, glicko2.new_volatility(phi, volatility, v * surprise, v, rules.tau))
    new_rd = clamp(rules.scale * glicko2.new_phi(phi, sigma, v), rules.min_rd, rules.max_rd)
    return rules.scale * glicko2.mu_change(new_rd / rules.scale, surprise), new_rd, sigma


def uneven_weight(stayed_1: int, stayed_2: int) -> float:
    larger = max(stayed_1, stayed_2)
    return min(stayed_1, stayed_2) / larger if larger else 0.0


def side_score(team: int | None, winner: int | None, rules: Rules) -> float:
    return rules.draw_score if winner == Winner.DRAW else (1.0 if team == winner else 0.0)


def size_up(seats: Sequence[Seat], scoreboard: Sequence[Stats], fair_stats: bool) -> Lobby:
    (side_1, stayed_1), (side_2, stayed_2) = side_of(seats, 1), side_of(seats, 2)
    ratings = ZERO
    for seat in seats:
        ratings = plus(ratings, seat.rating)
    means = performance.stat_means(scoreboard)
    has_bonus = fair_stats and performance.is_telling(means)
    weight = uneven_weight(stayed_1, stayed_2)
    return Lobby(side_1, side_2, mean_of(ratings, len(seats)), weight, means, has_bonus)


def side_of(seats: Sequence[Seat], team: int) -> tuple[Strength, int]:
    """The side as one opponent, and how many of it stayed."""
    ratings = variances = ZERO
    players = stayed = 0
    for seat in seats:
        if seat.team == team:
            ratings, variances = plus(ratings, seat.rating), plus(variances, seat.rd * seat.rd)
            players, stayed = players + 1, stayed + (0 if seat.left else 1)
    return Strength(mean_of(ratings, players), sqrt(mean_of(variances, players))), stayed


def rate_seat(seat: Seat, stats: Stats, lobby: Lobby, winner: int | None, rules: Rules) -> Change:
    """Without a bonus, `impact` and `owed` are NaN."""
    own_side, opponent = (lobby.side_1, lobby.side_2) if seat.team == 1 else (lobby.side_2, lobby.side_1)
    score, weight = side_score(seat.team, winner, rules), lobby.weight
    if seat.left and rules.leavers_lose:
        score, weight = 0.0, 1.0

    contender = own_side.rating if rules.team_expectation else seat.rating
    expected = expected_score(contender, opponent.rating, opponent.rd, rules)
    step, new_rd, volatility = glicko_step(seat.rd, seat.volatility, opponent.rd, score, expected, rules)

    impact, owed, bonus = nan, nan, 0.0
    if lobby.has_bonus:
        impact = performance.impact_among(stats, lobby.stat_means, rules)
        owed = performance.owed(seat.rating, lobby.mean_rating, rules)
        bonus = performance.bonus(impact, owed, rules)

    return Change(
        player=seat.player,
        number=seat.matches + 1,
        rating_before=seat.rating,
        rd_before=seat.rd,
        opponent_rating=opponent.rating,
        opponent_rd=opponent.rd,
        score=score,
        expected=expected,
        glicko_change=step,
        impact=impact,
        owed=owed,
        bonus=bonus,
        weight=weight,
        rating_after=seat.rating + weight * (step + bonus),
        rd_after=new_rd,
        volatility_after=volatility,
        growth=0.0,
    )


def rate_match(
    match: MatchRecord, standings: Mapping[int, Standing], rules: Rules
) -> tuple[Forecast, list[Change]]:
    """The change of each of `match.humans`, all from the standings before the match."""
    seats = []
    for human in match.humans:
        last = standings[human.player]
        rd = rd_at(last, match.played_at, rules)
        seats.append(
            Seat(human.player, human.team, human.left, last.rating, rd, last.volatility, last.matches)
        )
    scoreboard = list(map(performance.stats_of, match.humans))
    lobby = size_up(seats, scoreboard, performance.has_fair_stats(match))
    changes = [
        rate_seat(*seated, lobby, match.winner, rules) for seated in zip(seats, scoreboard, strict=True)
    ]
    if not lobby.has_bonus:
        changes = [change._replace(impact=None, owed=None) for change in changes]
    return forecast(lobby.side_1, lobby.side_2, rules), changes
