"""The bonus for playing better, or worse, than a rating promises."""

from collections.abc import Sequence

from ratings.core.numbers import clamp, mean
from ratings.core.records import MatchRecord
from ratings.core.rules import Rules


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


def match_impacts(match: MatchRecord, rules: Rules) -> list[float] | None:
    """Each human's impact, or `None` for a match that earns no bonus."""
    if match.had_bots or not match.pvp_stats:
        return None
    stats = zip(*((h.exiles, h.assists, h.times_exiled, h.damage) for h in match.humans), strict=True)
    ratios = [_ratios(figures) for figures in stats]
    if not any(ratios):
        return None
    neutral = [1.0] * len(match.humans)
    return [
        impact(exiles, assists, times_exiled, damage, rules)
        for exiles, assists, times_exiled, damage in zip(*(r or neutral for r in ratios), strict=True)
    ]


def _ratios(figures: Sequence[float | None]) -> list[float] | None:
    known = [figure for figure in figures if figure is not None]
    if len(known) < len(figures) or not (average := mean(known)):
        return None
    return [figure / average for figure in known]
