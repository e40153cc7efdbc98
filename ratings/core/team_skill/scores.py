"""What the scores say about skill: the margin between the sides, and each player's share of the points."""

from math import isnan

from ratings.core.lineup import Lineup
from ratings.core.numbers import ZERO, clamp, plus, sum_of
from ratings.core.team_skill.player import SkillPlayer
from ratings.core.team_skill.rules import TeamSkillRules

# A margin is cut off at this many deviations, and a score at this many times the mean away from it.
WIDEST_MARGIN, WIDEST_SHARE = 3.0, 2.0


def with_margin(
    shift: float, removed: float, lead: float, margin: float, rules: TeamSkillRules
) -> tuple[float, float]:
    """Blends what the result says of the sides' lead with what the margin says, were it that lead exactly."""
    if isnan(margin):
        return shift, removed
    exact = clamp(margin, -WIDEST_MARGIN, WIDEST_MARGIN) * rules.team_score_scale - lead
    weight = rules.team_score_weight
    return shift + weight * (exact - shift), removed + weight * (1 - removed)


def learn_from_own_scores(lineup: Lineup[SkillPlayer], rules: TeamSkillRules) -> None:
    """A score reads skill plus noise, plus an unknown amount that the whole lobby shares."""
    count, sizes = 0, ZERO
    for player in lineup.players:
        if _has_score(player):
            count, sizes = count + 1, plus(sizes, abs(player.own_score))
    if count < 2 or sum_of(sizes) == 0:
        return
    typical, totals = sum_of(sizes) / count, ZERO
    for player in lineup.players:
        if _has_score(player):
            totals = plus(totals, player.own_score)
    mean = sum_of(totals) / count
    noise = rules.performance_noise * rules.performance_noise / rules.own_score_weight

    precisions = surprises = ZERO
    for player in lineup.players:
        if _has_score(player):
            precision = 1 / (player.variance + noise)
            surprise = _surprise(player, mean, typical, rules)
            precisions, surprises = plus(precisions, precision), plus(surprises, precision * surprise)
    for player in lineup.players:
        if _has_score(player):
            precision = 1 / (player.variance + noise)
            gain, surprise = player.variance * precision, _surprise(player, mean, typical, rules)
            player.for_own_score = gain * (surprise - sum_of(surprises) / sum_of(precisions))
            player.bonus += player.for_own_score
            player.variance *= 1 - gain * (1 - precision / sum_of(precisions))


def _has_score(player: SkillPlayer) -> bool:
    """That of a leaver or a late joiner covers only a part of the match."""
    return not (isnan(player.own_score) or player.left or player.joined_late)


def _surprise(player: SkillPlayer, mean: float, typical: float, rules: TeamSkillRules) -> float:
    share = clamp((player.own_score - mean) / typical, -WIDEST_SHARE, WIDEST_SHARE)
    return share * rules.own_score_points - (player.rating + player.for_result + player.bonus)
