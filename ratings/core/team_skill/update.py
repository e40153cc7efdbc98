"""The model's formulas for one match.

1. The sides' lead is a Gaussian, which gives the forecast.
2. The result cuts that Gaussian short, and each player takes a share of the shift by their variance.
3. Stats are read as further noisy measurements, or pay outliers.
4. Newcomers regain part of their offset.
5. Each player's draw rate moves towards the result. It is kept as its excess over `draw_chance`.

Arrays have a row per player and a column per rule set. Rating has one column. Fitting tries many rule sets
in one pass, by giving each constant in `rules` as an array with a value per column.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ratings.core.numbers import clamp
from ratings.core.records import Winner
from ratings.core.team_skill import gaussian
from ratings.core.team_skill.lineup import Array, Lineup, Scoreboard, Sides
from ratings.core.team_skill.rules import BOUNDS, TeamSkillRules

_TINY = 1e-300
_AFTER: dict[int | None, Callable[[float, float], tuple[float, float]]] = {
    Winner.SIDE_1: gaussian.after_win,
    Winner.SIDE_2: gaussian.after_loss,
    Winner.DRAW: gaussian.after_draw,
}


class Beliefs(NamedTuple):
    """What the model holds about each player."""

    ratings: Array
    variances: Array
    draw_excesses: Array


class Contest(NamedTuple):
    """Side 1's lead and the draw margin, both in units of `spread`, and each player's variance."""

    leads: list[float]
    margins: list[float]
    spread: Array
    variances: Array

    def win_chances(self, rules: TeamSkillRules) -> Array:
        """Real upsets are commoner than a Gaussian's tails allow, so some matches count as toss-ups."""
        chances = np.array(list(map(gaussian.win_chance, self.leads, self.margins)))
        return chances + rules.toss_up_share * (0.5 - chances)


class Update(NamedTuple):
    win_chances: Array
    for_result: Array
    for_stats: Array
    growth: Array
    beliefs: Beliefs


def starting_rating(rules: TeamSkillRules) -> float:
    return rules.centre - rules.newcomer_offset


def idle_variances(variances: Array, weeks: Array, rules: TeamSkillRules) -> Array:
    """Time away never leaves a player less known than a newcomer."""
    grown = np.minimum(variances + rules.weekly_drift**2 * weeks, rules.start_rd**2)
    return np.maximum(variances, grown)


def party_bonus(size: int, rules: TeamSkillRules) -> float:
    if size >= 4:
        return rules.party_of_4 * size / 4
    return {2: rules.party_of_2, 3: rules.party_of_3}.get(size, 0.0)


def lead(sides: Sides, ratings: Array, variances: Array, rules: TeamSkillRules) -> Array:
    """By how many points side 1 is expected to outperform side 2."""
    above_average = ratings - rules.rust * np.sqrt(variances) - rules.centre
    points = sides.signs @ above_average + rules.head_count * sides.players_up
    for sign, size in sides.parties:
        points = points + sign * party_bonus(size, rules)
    return points


def contest(sides: Sides, beliefs: Beliefs, rules: TeamSkillRules) -> Contest:
    players, points = len(sides.signs), lead(sides, beliefs.ratings, beliefs.variances, rules)
    variances = beliefs.variances + rules.match_drift**2
    luck = players * rules.performance_noise**2 * (players / 2) ** rules.crowd_noise
    spread = np.sqrt(variances.sum(axis=0) + luck)
    margins = _draw_margins(beliefs.draw_excesses, rules) * np.sqrt(luck) / spread
    return Contest((points / spread).tolist(), margins.tolist(), spread, variances)


def update(
    lineup: Lineup, beliefs: Beliefs, played: Array, impacts: Array | None, rules: TeamSkillRules
) -> Update:
    ratings, before = beliefs.ratings, contest(lineup.sides, beliefs, rules)
    for_result, variances = _learn_result(lineup, before)
    for_stats = np.zeros_like(ratings)
    if impacts is not None:
        for_stats, variances = _learn_stats(
            lineup.scoreboard, impacts, ratings + for_result, variances, rules
        )
    growth = _catch_up(played, rules)
    if lineup.forfeits is not None:
        growth = growth * ~lineup.forfeits  # or a newcomer could gain by leaving
    draw_excesses = _learn_draws(lineup, beliefs.draw_excesses, rules)
    after = Beliefs(ratings + (for_result + for_stats) + growth, variances, draw_excesses)
    return Update(before.win_chances(rules), for_result, for_stats, growth, after)


def reads_stats(rules: TeamSkillRules) -> bool:
    return bool(rules.evidence_weight or rules.margin_weight or rules.outlier_points)


def owed_impacts(board: Scoreboard, impacts: Array, ratings: Array, rules: TeamSkillRules) -> Array:
    """Each side's mean impact, shared out by rating where impact is evidence."""
    owed = impacts - _above_own_side(board, impacts)
    return owed + _above_own_side(board, ratings) / rules.impact_points if rules.evidence_weight else owed


def _draw_margins(excesses: Array, rules: TeamSkillRules) -> Array:
    chances = rules.draw_chance + excesses.sum(axis=0) / len(excesses)
    low, high = BOUNDS["draw_chance"]
    return np.array([gaussian.draw_margin(clamp(chance, low, high)) for chance in chances.tolist()])


def _learn_draws(lineup: Lineup, excesses: Array, rules: TeamSkillRules) -> Array:
    """A patch can make draws common or rare, and with them changes how much a win says."""
    drawn = float(lineup.winner == Winner.DRAW)
    return excesses + rules.draw_learning * (drawn - rules.draw_chance - excesses)


def _learn_result(lineup: Lineup, before: Contest) -> tuple[Array, Array]:
    def reading(winner: int | None) -> Array:
        return np.array(list(map(_AFTER[winner], before.leads, before.margins))).T

    signs = lineup.sides.signs[:, None]
    shift, removed = reading(lineup.winner)
    if lineup.forfeits is not None:
        own_loss = np.where(signs > 0, reading(Winner.SIDE_2)[:, None], reading(Winner.SIDE_1)[:, None])
        shift = np.where(lineup.forfeits, own_loss[0], shift)
        removed = np.where(lineup.forfeits, own_loss[1], removed)
    shares = before.variances / before.spread
    return signs * shares * shift, before.variances - shares * shares * removed


def _learn_stats(
    board: Scoreboard, impacts: Array, ratings: Array, variances: Array, rules: TeamSkillRules
) -> tuple[Array, Array]:
    points, variances = _learn_from_teammates(board, impacts, ratings, variances, rules)
    if board.has_both_sides:
        for_margin, variances = _learn_from_margin(board, impacts, ratings + points, variances, rules)
        points = points + for_margin
    return points + _outlier_points(board, impacts, rules), variances


def _learn_from_teammates(
    board: Scoreboard, impacts: Array, ratings: Array, variances: Array, rules: TeamSkillRules
) -> tuple[Array, Array]:
    """Impact reads skill plus noise, plus an unknown amount that a whole side shares."""
    weight = rules.evidence_weight
    precisions = board.counts * weight / (variances * weight + rules.performance_noise**2)
    shares = precisions / (board.members.T @ (board.members @ precisions) + _TINY)
    surprises = impacts * rules.impact_points - ratings
    shared = board.members.T @ (board.members @ (shares * surprises))
    gains = variances * precisions
    return gains * (surprises - shared), variances * (1 - gains * (1 - shares))


def _learn_from_margin(
    board: Scoreboard, impacts: Array, ratings: Array, variances: Array, rules: TeamSkillRules
) -> tuple[Array, Array]:
    """The gap between the sides' mean impacts reads the gap between their mean skills."""
    contrast = board.side_means[0] - board.side_means[1]
    surprise = contrast @ (impacts * rules.margin_points - ratings)
    covariances = contrast[:, None] * variances
    noise = rules.performance_noise**2 * (contrast @ contrast)
    gains = covariances * (rules.margin_weight / (rules.margin_weight * (contrast @ covariances) + noise))
    return gains * surprise, variances - gains * covariances


def _outlier_points(board: Scoreboard, impacts: Array, rules: TeamSkillRules) -> Array:
    above = _above_own_side(board, impacts)
    excess = np.maximum(np.abs(above) - rules.outlier_threshold, 0.0)
    return board.counts * np.sign(above) * np.minimum(rules.outlier_points * excess, rules.max_outlier)


def _above_own_side(board: Scoreboard, values: Array) -> Array:
    return values - board.members.T @ (board.side_means @ values)


def _catch_up(played: Array, rules: TeamSkillRules) -> Array:
    """After k matches a newcomer has regained k / (k + newcomer_matches) of the offset."""
    half = rules.newcomer_matches
    return rules.newcomer_offset * half / ((played + half) * (played + half + 1))
