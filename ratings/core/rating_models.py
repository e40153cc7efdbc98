"""Released names: a model's methods as functions of its rules. The code is behind `catalogue.model_of`."""

from collections.abc import Mapping
from datetime import datetime

from ratings.core.catalogue import AnyRules, model_of
from ratings.core.ledger import Array, main_pool
from ratings.core.model import ONLY_POOL, Parties
from ratings.core.records import Change, Forecast, MatchRecord, Standing
from ratings.core.replay import rate_from_standings

__all__ = ["ONLY_POOL", "AnyRules", "main_pool"]


def rate_match(
    match: MatchRecord, standings: Mapping[int, Standing], rules: AnyRules
) -> tuple[Forecast, list[Change]]:
    return rate_from_standings(match, standings, rules)


def forecast(side_1: Parties, side_2: Parties, rules: AnyRules, mean_draw_excess: float = 0.0) -> Forecast:
    return model_of(rules).forecast(side_1, side_2, mean_draw_excess)


def draw_excess(standing: Standing, rules: AnyRules) -> float:
    return model_of(rules).draw_excess(standing)


def volatility(standing: Standing, rules: AnyRules) -> float:
    return model_of(rules).volatility(standing)


def rd_at(standing: Standing, moment: datetime, rules: AnyRules) -> float:
    return model_of(rules).rd_at(standing, moment)


def rds_after(rds: Array, weeks: Array, rules: AnyRules) -> Array:
    return model_of(rules).grown_rd(rds, weeks)


def rated_from(cutover: datetime | None, rules: AnyRules) -> datetime | None:
    return model_of(rules).rated_from(cutover)


def pools(rules: AnyRules) -> list[str]:
    return model_of(rules).pools()


def pool_for(mode: str, rules: AnyRules) -> str:
    return model_of(rules).pool_for(mode)
