"""The few things that differ between the two rating models, chosen by the type of the rules."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ratings.core import inactivity, match_rating, team_skill
from ratings.core.records import TEAM_MODES, Change, Forecast, MatchRecord, Standing
from ratings.core.rules import Rules
from ratings.core.team_skill import TeamSkillRules
from ratings.core.team_skill.match_rating import Side, draw_excess_of
from ratings.core.team_skill.update import idle_variances

AnyRules = Rules | TeamSkillRules

# A pool names one of a player's ratings: a mode, or this under rules that keep only one.
ONLY_POOL = ""


def rate_match(
    match: MatchRecord, standings: Mapping[int, Standing], rules: AnyRules
) -> tuple[Forecast, list[Change]]:
    if isinstance(rules, TeamSkillRules):
        return team_skill.rate_match(match, standings, rules)
    return match_rating.rate_match(match, standings, rules)


def forecast(side_1: Side, side_2: Side, rules: AnyRules, mean_draw_excess: float = 0.0) -> Forecast:
    """Each side is given as its parties."""
    if isinstance(rules, TeamSkillRules):
        return team_skill.forecast(side_1, side_2, rules, mean_draw_excess)
    first, second = (match_rating.combine([p for party in side for p in party]) for side in (side_1, side_2))
    return match_rating.forecast(first, second, rules)


def draw_excess(standing: Standing, rules: AnyRules) -> float:
    """How much more often than the rules expect a player has lately drawn. Only team skill keeps count."""
    return draw_excess_of(standing) if isinstance(rules, TeamSkillRules) else 0.0


def volatility(standing: Standing, rules: AnyRules) -> float:
    return 0.0 if isinstance(rules, TeamSkillRules) else standing.volatility


def rd_at(standing: Standing, moment: datetime, rules: AnyRules) -> float:
    if isinstance(rules, TeamSkillRules):
        return team_skill.rd_at(standing, moment, rules)
    return inactivity.rd_at(standing, moment, rules)


def rds_after(rds: NDArray[Any], weeks: NDArray[Any], rules: AnyRules) -> NDArray[Any]:
    """`rd_at`, for many players."""
    if isinstance(rules, TeamSkillRules):
        return np.sqrt(idle_variances(rds**2, weeks, rules))
    return np.minimum(rules.max_rd, np.sqrt(rds**2 + rules.weekly_rd_growth**2 * weeks))


def rated_from(cutover: datetime | None, rules: AnyRules) -> datetime | None:
    """Team skill has no seeds, so it learns from the matches before a cutover as from any others."""
    return cutover if isinstance(rules, Rules) else None


def pools(rules: AnyRules) -> list[str]:
    return (
        sorted(map(str, TEAM_MODES)) if isinstance(rules, TeamSkillRules) and rules.per_mode else [ONLY_POOL]
    )


def pool_for(mode: str, rules: AnyRules) -> str:
    return str(mode) if isinstance(rules, TeamSkillRules) and rules.per_mode else ONLY_POOL


def main_pool(standings: Mapping[str, Standing]) -> str:
    """The one that lists show: that of the player's most played mode."""
    return max(sorted(standings), key=lambda pool: standings[pool].matches)
