"""The game's rules for one match.

1. The other side becomes one opponent: its mean rating and root-mean-square RD.
2. Glicko-2 rates one game against that opponent, with volatility and RD kept in bounds.
3. The performance bonus is added.
4. Uneven sides scale the change down.
"""

from collections.abc import Mapping, Sequence
from math import hypot
from typing import NamedTuple

from ratings.core import glicko2, performance
from ratings.core.inactivity import rd_at
from ratings.core.numbers import clamp, mean, root_mean_square
from ratings.core.records import SIDES, Change, Forecast, MatchRecord, Standing, Winner
from ratings.core.rules import Rules


class Strength(NamedTuple):
    """A player's, or a whole side's, rating and RD at one moment."""

    rating: float
    rd: float


def combine(side: Sequence[Strength]) -> Strength:
    return Strength(mean([p.rating for p in side]), root_mean_square([p.rd for p in side]))


def expected_score(rating: float, opponent_rating: float, opponent_rd: float, rules: Rules) -> float:
    return glicko2.expected_score(
        (rating - rules.centre) / rules.scale,
        (opponent_rating - rules.centre) / rules.scale,
        opponent_rd / rules.scale,
    )


def forecast(side_1: Strength, side_2: Strength, rules: Rules) -> Forecast:
    chance = expected_score(side_1.rating, side_2.rating, hypot(side_1.rd, side_2.rd), rules)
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
    return rules.draw_score if winner == Winner.DRAW else float(team == winner)


def rate_match(
    match: MatchRecord, standings: Mapping[int, Standing], rules: Rules
) -> tuple[Forecast, list[Change]]:
    """The change of each of `match.humans`, all from the standings before the match."""
    before = {
        h.player: Strength(standings[h.player].rating, rd_at(standings[h.player], match.played_at, rules))
        for h in match.humans
    }
    side_1, side_2 = (combine([before[h.player] for h in match.humans if h.team == team]) for team in SIDES)
    match_weight = uneven_weight(
        *(sum(h.team == team and not h.left for h in match.humans) for team in SIDES)
    )
    lobby_mean = mean([strength.rating for strength in before.values()])
    impacts = performance.match_impacts(match, rules)

    changes = []
    for position, human in enumerate(match.humans):
        standing, (rating, rd) = standings[human.player], before[human.player]
        own_side, opponent = (side_1, side_2) if human.team == 1 else (side_2, side_1)
        score, weight = side_score(human.team, match.winner, rules), match_weight
        if human.left and rules.leavers_lose:
            score, weight = 0.0, 1.0

        contender = own_side.rating if rules.team_expectation else rating
        expected = expected_score(contender, opponent.rating, opponent.rd, rules)
        step, new_rd, volatility = glicko_step(rd, standing.volatility, opponent.rd, score, expected, rules)

        impact, owed, bonus = None, None, 0.0
        if impacts:
            impact, owed = impacts[position], performance.owed(rating, lobby_mean, rules)
            bonus = performance.bonus(impact, owed, rules)

        changes.append(
            Change(
                player=human.player,
                number=standing.matches + 1,
                rating_before=rating,
                rd_before=rd,
                opponent_rating=opponent.rating,
                opponent_rd=opponent.rd,
                score=score,
                expected=expected,
                glicko_change=step,
                impact=impact,
                owed=owed,
                bonus=bonus,
                weight=weight,
                rating_after=rating + weight * (step + bonus),
                rd_after=new_rd,
                volatility_after=volatility,
            )
        )
    return forecast(side_1, side_2, rules), changes
