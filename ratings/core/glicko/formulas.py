"""The game's rules for one match. `RatingModel` says what the engine expects of these functions.

1. The other side becomes one opponent: its mean rating and root-mean-square RD.
2. Glicko-2 rates one game against that opponent, with volatility and RD kept in bounds.
3. The performance bonus is added.
4. Uneven sides scale the change down.
"""

from math import sqrt
from typing import Any, Protocol

import numpy as np

from ratings.core import glicko2, performance
from ratings.core.lineup import Lineup, Player, Side, side_score
from ratings.core.numbers import ZERO, clamp, mean_of, plus
from ratings.core.rules import Rules


class GlickoPlayer(Player, Protocol):
    volatility: float


def grown_rd(rd: Any, weeks: Any, rules: Rules) -> Any:
    growth = rules.weekly_rd_growth * rules.weekly_rd_growth * weeks
    return np.minimum(rules.max_rd, np.sqrt(rd * rd + growth))


def recall(player: GlickoPlayer, volatility: float) -> None:
    player.volatility = volatility


def volatility_of(player: GlickoPlayer) -> float:
    return player.volatility


def win_chance(lineup: Lineup[GlickoPlayer], head_start: float, rules: Rules) -> float:
    """`head_start` is what side 1's credits come to, in points of mean rating."""
    side_1, side_2 = lineup.side_1, lineup.side_2
    joint_rd = sqrt(side_1.rd * side_1.rd + side_2.rd * side_2.rd)
    return expected_score(side_1.rating + head_start, side_2.rating, joint_rd, rules)


def rate(lineup: Lineup[GlickoPlayer], match: Any, rules: Rules) -> float:
    stayed_1, stayed_2 = _stayed(lineup.side_1), _stayed(lineup.side_2)
    weight = min(stayed_1, stayed_2) / max(stayed_1, stayed_2, 1)
    _rate_result(lineup.side_1, lineup.side_2, match.winner, weight, rules)
    _rate_result(lineup.side_2, lineup.side_1, match.winner, weight, rules)
    if match.fair_stats:
        _add_bonuses(lineup, rules)
    return win_chance(lineup, match.head_start, rules)


def expected_score(rating: float, opponent_rating: float, opponent_rd: float, rules: Rules) -> float:
    mu, opponent_mu = (rating - rules.centre) / rules.scale, (opponent_rating - rules.centre) / rules.scale
    return glicko2.expected_score(mu, opponent_mu, opponent_rd / rules.scale)


def glicko_step(
    rd: float, volatility: float, opponent_rd: float, score: float, expected: float, rules: Rules
) -> tuple[float, float, float]:
    """Returns one game's rating change, new RD and new volatility."""
    phi, opponent_phi = rd / rules.scale, opponent_rd / rules.scale
    v = 1 / glicko2.information(expected, opponent_phi)
    surprise = glicko2.surprise(score, expected, opponent_phi)
    sigma = min(rules.max_volatility, glicko2.new_volatility(phi, volatility, v * surprise, v, rules.tau))
    new_rd = clamp(rules.scale * glicko2.new_phi(phi, sigma, v), rules.min_rd, rules.max_rd)
    return rules.scale * glicko2.mu_change(new_rd / rules.scale, surprise), new_rd, sigma


def _stayed(side: Side[GlickoPlayer]) -> int:
    stayed = 0
    for player in side.players:
        stayed += 0 if player.left else 1
    return stayed


def _rate_result(
    side: Side[GlickoPlayer], opponent: Side[GlickoPlayer], winner: int, weight: float, rules: Rules
) -> None:
    for player in side.players:
        if player.left and rules.leavers_lose:
            player.score, player.weight = 0.0, 1.0
        else:
            player.score, player.weight = side_score(player.team, winner, rules.draw_score), weight
        contender = side.rating if rules.team_expectation else player.rating
        player.expected = expected_score(contender, opponent.rating, opponent.rd, rules)
    # In a loop of its own, the processor can work on several players' steps at once.
    for player in side.players:
        player.for_result, player.rd_after, player.volatility = glicko_step(
            player.rd, player.volatility, opponent.rd, player.score, player.expected, rules
        )


def _add_bonuses(lineup: Lineup[GlickoPlayer], rules: Rules) -> None:
    """A bonus is for playing better, or worse, than a rating promises in this lobby."""
    means = performance.stat_means(lineup.players)
    if not performance.is_telling(means):
        return
    ratings = ZERO
    for player in lineup.players:
        ratings = plus(ratings, player.rating)
    lobby_mean = mean_of(ratings, len(lineup.players))
    for player in lineup.players:
        lead = (player.rating - lobby_mean) / rules.owed_span
        player.impact = performance.impact_of(player, means, rules)
        player.owed = clamp(1 + rules.owed_slope * lead, rules.min_owed, rules.max_owed)
        bonus = rules.bonus_scale * (player.impact - player.owed)
        player.bonus = clamp(bonus, -rules.max_bonus, rules.max_bonus)
