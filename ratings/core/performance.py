"""Impact: a player's stats against the match's means, where 1 is average. Both models read it."""

from collections.abc import Sequence
from typing import Any

from ratings.core.lineup import Player
from ratings.core.numbers import ZERO, clamp, mean_of, plus

# Exiles, assists, times exiled and damage.
Means = tuple[float, float, float, float]


def stat_means(players: Sequence[Player]) -> Means:
    """A stat that anyone lacks has a mean of NaN."""
    exiles = assists = times_exiled = damage = ZERO
    for player in players:
        exiles = plus(exiles, player.exiles)
        assists = plus(assists, player.assists)
        times_exiled = plus(times_exiled, player.times_exiled)
        damage = plus(damage, player.damage)
    n = len(players)
    return mean_of(exiles, n), mean_of(assists, n), mean_of(times_exiled, n), mean_of(damage, n)


def is_telling(means: Means) -> bool:
    return means[0] > 0 or means[1] > 0 or means[2] > 0 or means[3] > 0


def impact_of(player: Player, means: Means, rules: Any) -> float:
    survival = clamp(2 - _ratio(player.times_exiled, means[2]), 0.0, rules.max_survival)
    return (
        rules.exiles_weight * _ratio(player.exiles, means[0])
        + rules.assists_weight * _ratio(player.assists, means[1])
        + rules.survival_weight * survival
        + rules.damage_weight * _ratio(player.damage, means[3])
    )


def _ratio(figure: float, match_mean: float) -> float:
    """A stat that is unknown, or 0 for everyone, says nothing."""
    return figure / match_mean if match_mean > 0 else 1.0
