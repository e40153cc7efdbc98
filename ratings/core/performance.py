"""The bonus for playing better, or worse, than a rating promises."""

from collections.abc import Sequence
from math import nan

from ratings.core.numbers import ZERO, clamp, mean_of, plus
from ratings.core.records import Appearance, MatchRecord
from ratings.core.rules import Rules

# Exiles, assists, times exiled and damage. NaN is unknown.
Stats = Sequence[float]


def impact(exiles: float, assists: float, times_exiled: float, damage: float, rules: Rules) -> float:
    """Each argument is the player's figure over the match's mean."""
    survival = clamp(2 - times_exiled, 0.0, rules.max_survival)
    return (
        rules.exiles_weight * exiles
        + rules.assists_weight * assists
        + rules.survival_weight * survival
        + rules.damage_weight * damage
    )


def owed(rating: float, lobby_mean: float, rules: Rules) -> float:
    """The impact that is expected of this rating in this lobby."""
    lead = (rating - lobby_mean) / rules.owed_span
    return clamp(1 + rules.owed_slope * lead, rules.min_owed, rules.max_owed)


def bonus(actual_impact: float, owed_impact: float, rules: Rules) -> float:
    return clamp(rules.bonus_scale * (actual_impact - owed_impact), -rules.max_bonus, rules.max_bonus)


def stats_of(human: Appearance) -> Stats:
    figures = (human.exiles, human.assists, human.times_exiled, human.damage)
    return [nan if figure is None else figure for figure in figures]


def has_fair_stats(match: MatchRecord) -> bool:
    return match.pvp_stats and not match.had_bots


def stat_means(scoreboard: Sequence[Stats]) -> Stats:
    """NaN for a stat that anyone lacks."""
    exiles = assists = times_exiled = damage = ZERO
    for stats in scoreboard:
        exiles, assists = plus(exiles, stats[0]), plus(assists, stats[1])
        times_exiled, damage = plus(times_exiled, stats[2]), plus(damage, stats[3])
    n = len(scoreboard)
    return mean_of(exiles, n), mean_of(assists, n), mean_of(times_exiled, n), mean_of(damage, n)


def is_telling(means: Stats) -> bool:
    return means[0] > 0 or means[1] > 0 or means[2] > 0 or means[3] > 0


def impact_among(stats: Stats, means: Stats, rules: Rules) -> float:
    exiles, assists = ratio(stats[0], means[0]), ratio(stats[1], means[1])
    return impact(exiles, assists, ratio(stats[2], means[2]), ratio(stats[3], means[3]), rules)


def ratio(figure: float, match_mean: float) -> float:
    """A stat that is unknown, or 0 for everyone, says nothing."""
    return figure / match_mean if match_mean > 0 else 1.0


def match_impacts(match: MatchRecord, rules: Rules) -> list[float] | None:
    """Each human's impact, or `None` for a match that earns no bonus."""
    scoreboard = list(map(stats_of, match.humans))
    if not (scoreboard and has_fair_stats(match) and is_telling(means := stat_means(scoreboard))):
        return None
    return [impact_among(stats, means, rules) for stats in scoreboard]
