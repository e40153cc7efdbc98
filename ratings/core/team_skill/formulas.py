"""The model's formulas for one match. `RatingModel` says what the engine expects of these functions.

1. The sides' lead is a Gaussian, which gives the forecast.
2. The result cuts that Gaussian short, and each player takes a share of the shift by their variance.
3. Scores and stats are read as further noisy measurements, or pay outliers: see `scores` and `evidence`.
4. Newcomers regain part of their offset.
5. Each player's draw rate moves towards the result. It is kept as its excess over `draw_chance`.
"""

from collections.abc import Sequence
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from ratings.core.lineup import Lineup, side_score
from ratings.core.numbers import ZERO, clamp, mean_of, plus, sum_of
from ratings.core.records import Winner
from ratings.core.team_skill import evidence, gaussian, scores
from ratings.core.team_skill.player import SkillPlayer
from ratings.core.team_skill.rules import MOST_DRAWS, TeamSkillRules


class Contest(NamedTuple):
    """Side 1's lead and the draw margin are both in units of `spread`."""

    lead: float
    draw_margin: float
    spread: float


def grown_rd(rd: Any, weeks: Any, rules: TeamSkillRules) -> Any:
    """Time away never leaves a player less known than a newcomer."""
    grown = np.sqrt(rd * rd + rules.weekly_drift * rules.weekly_drift * weeks)
    return np.maximum(rd, np.minimum(grown, rules.start_rd))


def recall(player: SkillPlayer, volatility: float) -> None:
    """This model has no volatility, so a `Standing` keeps the draw excess in its place."""
    player.draw_excess = volatility


def volatility_of(player: SkillPlayer) -> float:
    return player.draw_excess


def win_chance(lineup: Lineup[SkillPlayer], edge: float, rules: TeamSkillRules) -> float:
    return _chance_in(_contest(lineup, edge, rules), rules)


def rate(lineup: Lineup[SkillPlayer], match: Any, rules: TeamSkillRules) -> float:
    edge = rules.side_weight * match.side_edge + rules.map_weight * match.map_edge
    contest = _contest(lineup, edge, rules)
    chance = _chance_in(contest, rules)
    _learn_from_result(lineup, match, contest, rules)
    if rules.own_score_weight > 0:
        scores.learn_from_own_scores(lineup, rules)
    if match.fair_stats and evidence.reads_stats(rules):
        evidence.learn_from_stats(lineup, rules)

    drawn, half = 1.0 if match.winner == Winner.DRAW else 0.0, rules.newcomer_matches
    for player in lineup.players:
        player.expected = chance if player.team == 1 else 1 - chance
        player.side_advantage = edge * contest.spread if player.team == 1 else -edge * contest.spread
        player.rd_after = sqrt(player.variance)
        # A patch can make draws common or rare, and with them changes how much a win says.
        player.draw_excess += rules.draw_learning * (drawn - rules.draw_chance - player.draw_excess)
        # After k matches a newcomer has regained k / (k + half) of the offset, but none by leaving.
        if not (player.left and rules.leavers_lose):
            played = player.matches
            player.catch_up = rules.newcomer_offset * half / ((played + half) * (played + half + 1))
    return chance


def worth(players: Sequence[SkillPlayer], rules: TeamSkillRules) -> float:
    """Gives the points by which these teammates are expected to outperform an empty side."""
    points = ZERO
    for player in players:
        points = plus(points, player.rating - rules.rust * player.rd - rules.centre + rules.head_count)
        if player.party:
            size = 0
            for other in players:
                size += 1 if other.party == player.party else 0
            points = plus(points, _party_bonus_each(size, rules))
    return sum_of(points)


def luck_among(size: Any, rules: TeamSkillRules) -> Any:
    """Gives the variance that form adds to the sides' lead. It takes a number of players, or an array."""
    return size * rules.performance_noise * rules.performance_noise * (size / 2) ** rules.crowd_noise


def _party_bonus_each(size: int, rules: TeamSkillRules) -> float:
    if size >= 4:
        return rules.party_of_4 / 4
    if size == 3:
        return rules.party_of_3 / 3
    return rules.party_of_2 / 2 if size == 2 else 0.0


def _contest(lineup: Lineup[SkillPlayer], edge: float, rules: TeamSkillRules) -> Contest:
    """`edge` is side 1's advantage, in units of the spread."""
    variances = draw_excesses = ZERO
    for player in lineup.players:
        player.variance = player.rd * player.rd + rules.match_drift * rules.match_drift
        variances = plus(variances, player.variance)
        draw_excesses = plus(draw_excesses, player.draw_excess)
    size = len(lineup.players)
    luck = luck_among(size, rules)
    spread = sqrt(sum_of(variances) + luck)
    lead = worth(lineup.side_1.players, rules) - worth(lineup.side_2.players, rules)
    draw_chance = clamp(rules.draw_chance + mean_of(draw_excesses, size), 0.0, MOST_DRAWS)
    return Contest(lead / spread + edge, gaussian.draw_margin(draw_chance) * sqrt(luck) / spread, spread)


def _chance_in(contest: Contest, rules: TeamSkillRules) -> float:
    """Real upsets are commoner than a Gaussian's tails allow, so some matches count as toss-ups."""
    chance = gaussian.win_chance(contest.lead, contest.draw_margin)
    return chance + rules.toss_up_share * (0.5 - chance)


def _learn_from_result(
    lineup: Lineup[SkillPlayer], match: Any, contest: Contest, rules: TeamSkillRules
) -> None:
    as_played = _reading_of(match.winner, contest)
    by_margin = scores.with_margin(as_played[0], as_played[1], contest.lead, match.margin, rules)
    for player in lineup.players:
        shift, (whole_shift, removed) = as_played[0], by_margin
        player.score = side_score(player.team, match.winner, 0.5)
        if player.left and rules.leavers_lose:
            shift, removed = _reading_of(2 if player.team == 1 else 1, contest)
            whole_shift, player.score = shift, 0.0
        share = player.variance / contest.spread
        own_share = share if player.team == 1 else -share
        player.for_result, player.for_margin = own_share * shift, own_share * (whole_shift - shift)
        player.bonus, player.for_own_score = player.for_margin + 0.0, 0.0
        player.variance -= share * share * removed


def _reading_of(winner: int, contest: Contest) -> tuple[float, float]:
    if winner == Winner.SIDE_1:
        return gaussian.after_win(contest.lead, contest.draw_margin)
    if winner == Winner.SIDE_2:
        return gaussian.after_loss(contest.lead, contest.draw_margin)
    return gaussian.after_draw(contest.lead, contest.draw_margin)
