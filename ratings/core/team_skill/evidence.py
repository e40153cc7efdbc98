"""What the scoreboard says about skill, beyond who won.

The stats of a leaver or a late joiner cover only part of the match, so they are not read.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ratings.core import performance
from ratings.core.lineup import Lineup
from ratings.core.numbers import ZERO, clamp, mean_of, plus, sum_of
from ratings.core.team_skill.player import SkillPlayer
from ratings.core.team_skill.rules import TeamSkillRules


class SideStats(NamedTuple):
    """How many of a side played the whole match, and their means."""

    size: int
    impact: float
    rating: float


def reads_stats(rules: TeamSkillRules) -> bool:
    return rules.evidence_weight > 0 or rules.margin_weight > 0 or rules.outlier_points > 0


def learn_from_stats(lineup: Lineup[SkillPlayer], rules: TeamSkillRules) -> None:
    means = performance.stat_means(lineup.players)
    if not performance.is_telling(means):
        return
    for player in lineup.players:
        if _played_throughout(player):
            player.impact = performance.impact_of(player, means, rules)

    stats_1, stats_2 = _stats_of(lineup.side_1.players), _stats_of(lineup.side_2.players)
    if rules.evidence_weight > 0:
        _learn_from_teammates(lineup.side_1.players, rules)
        _learn_from_teammates(lineup.side_2.players, rules)
    if rules.margin_weight > 0 and stats_1.size and stats_2.size:
        _learn_from_other_side(lineup.players, stats_1.size, stats_2.size, rules)
    for player in lineup.players:
        if _played_throughout(player):
            own = stats_1 if player.team == 1 else stats_2
            player.bonus += _outlier_points(player.impact - own.impact, rules)
            # The side's mean impact is shared out by rating, where impact is evidence.
            lead = (player.rating - own.rating) / rules.impact_points if rules.evidence_weight > 0 else 0.0
            player.owed = own.impact + lead


def _played_throughout(player: SkillPlayer) -> bool:
    return not (player.left or player.joined_late)


def _rating_so_far(player: SkillPlayer) -> float:
    return player.rating + player.for_result + player.bonus


def _stats_of(side: Sequence[SkillPlayer]) -> SideStats:
    size, impacts, ratings = 0, ZERO, ZERO
    for player in side:
        if _played_throughout(player):
            size, impacts, ratings = size + 1, plus(impacts, player.impact), plus(ratings, player.rating)
    return SideStats(size, mean_of(impacts, max(size, 1)), mean_of(ratings, max(size, 1)))


def _learn_from_teammates(side: Sequence[SkillPlayer], rules: TeamSkillRules) -> None:
    """Impact reads skill plus noise, plus an unknown amount that the whole side shares."""
    noise = rules.performance_noise * rules.performance_noise / rules.evidence_weight
    precisions = surprises = ZERO
    for player in side:
        if _played_throughout(player):
            precision = 1 / (player.variance + noise)
            surprise = player.impact * rules.impact_points - _rating_so_far(player)
            precisions, surprises = plus(precisions, precision), plus(surprises, precision * surprise)
    for player in side:
        if _played_throughout(player):
            precision = 1 / (player.variance + noise)
            surprise = player.impact * rules.impact_points - _rating_so_far(player)
            gain = player.variance * precision
            player.bonus += gain * (surprise - sum_of(surprises) / sum_of(precisions))
            player.variance *= 1 - gain * (1 - precision / sum_of(precisions))


def _learn_from_other_side(
    players: Sequence[SkillPlayer], size_1: int, size_2: int, rules: TeamSkillRules
) -> None:
    """The gap between the sides' mean impacts reads the gap between their mean skills."""
    share_1, share_2 = 1 / size_1, -1 / size_2
    surprise = uncertainty = ZERO
    for player in players:
        if _played_throughout(player):
            share = share_1 if player.team == 1 else share_2
            surprise = plus(surprise, share * (player.impact * rules.margin_points - _rating_so_far(player)))
            uncertainty = plus(uncertainty, share * share * player.variance)
    noise = rules.performance_noise * rules.performance_noise * (share_1 - share_2) / rules.margin_weight
    precision = 1 / (sum_of(uncertainty) + noise)
    for player in players:
        if _played_throughout(player):
            covariance = (share_1 if player.team == 1 else share_2) * player.variance
            player.bonus += covariance * precision * sum_of(surprise)
            player.variance -= covariance * precision * covariance


def _outlier_points(above_side: float, rules: TeamSkillRules) -> float:
    excess = above_side - clamp(above_side, -rules.outlier_threshold, rules.outlier_threshold)
    return clamp(rules.outlier_points * excess, -rules.max_outlier, rules.max_outlier)
