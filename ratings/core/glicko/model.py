from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ratings.core import glicko2
from ratings.core.glicko import formulas
from ratings.core.glicko.formulas import GlickoPlayer
from ratings.core.model import RatingModel
from ratings.core.numbers import clamp
from ratings.core.parameters import SHARED_PARAMETERS, Parameter, Tunable
from ratings.core.records import Standing
from ratings.core.rules import PUBLISHED, Rules


def _seed_signal(name: str, words: str) -> dict[str, Parameter]:
    return {
        f"seed_{name}_weight": Parameter(f"How much {words} counts in a seed.", 0, 2),
        f"seed_{name}_half": Parameter(f"The number of matches at which {words} is half trusted.", 0.1, 1000),
    }


PARAMETERS = {
    **SHARED_PARAMETERS,
    "centre": Parameter("The rating of a new player with no levels.", 0, 10_000),
    "start_bonus": Parameter("The points that full levels add to a starting rating.", 0, 1000),
    "rank_share": Parameter("The share of those points that comes from Mage Rank.", 0, 1),
    "full_rank": Parameter("The Mage Rank that earns all of its share.", 2, 1000),
    "mastery_share": Parameter("The share of those points that comes from class mastery.", 0, 1),
    "full_mastery": Parameter("The class mastery that earns all of its share.", 2, 1000),
    "start_rd": Parameter("How unsure a new player's rating is.", 10, 1000),
    "start_volatility": Parameter("How erratic a new player is taken to be.", 0.001, 0.5),
    "seed_range": Parameter("The furthest that a seed can be from the centre.", 0, 1000),
    "seed_gain": Parameter("How quickly the signals push a seed towards that limit.", 0, 20),
    **_seed_signal("win_loss", "the record of wins and losses"),
    **_seed_signal("impact", "mean impact"),
    **_seed_signal("royale", "Battle Royale placing"),
    **_seed_signal("progression", "level progress"),
    "scale": Parameter("The rating points in one unit of Glicko-2's own scale.", 50, 1000),
    "tau": Parameter("How fast volatility may change.", 0.05, 2),
    "max_volatility": Parameter("The cap on volatility.", 0.001, 0.5),
    "min_rd": Parameter("The lowest RD. A higher one keeps regulars' ratings moving faster.", 1, 1000),
    "max_rd": Parameter("The highest RD, which time away leads back to.", 10, 1000),
    "weekly_rd_growth": Parameter("How much RD a week without a match adds, in quadrature.", 0, 500),
    "draw_score": Parameter("The score for a draw, where a win is 1 and a loss is 0.", 0.01, 0.99),
    "owed_slope": Parameter(
        "The extra impact expected for each span of rating above the lobby's mean.", 0, 5
    ),
    "owed_span": Parameter("That span, in points.", 10, 5000),
    "min_owed": Parameter("The least impact that is expected of anyone.", 0, 5),
    "max_owed": Parameter("The most impact that is expected of anyone.", 0, 5),
    "bonus_scale": Parameter("The bonus for each unit of impact above what was expected.", 0, 200),
    "max_bonus": Parameter("The most that the bonus can add or take.", 0, 200),
    "team_expectation": Parameter("Expect a result from the side's mean rating, not the player's own."),
    "leavers_lose": Parameter("A leaver takes a full loss, whoever won."),
}
# The scale is not fitted, so that a point keeps its meaning.
TUNABLES = (
    Tunable("start_rd", PUBLISHED.start_rd, 0.7, 30, 500),
    Tunable("min_rd", PUBLISHED.min_rd, 0.7, 10, 350),
    Tunable("weekly_rd_growth", PUBLISHED.weekly_rd_growth, 1.0, 0, 200),
    Tunable("bonus_scale", PUBLISHED.bonus_scale, 1.0, 0, 100),
    Tunable("max_bonus", PUBLISHED.max_bonus, 1.0, 0, 50),
    Tunable("owed_slope", PUBLISHED.owed_slope, 0.7, 0, 2),
)
NEVER_ABOVE = {
    "min_rd": "start_rd",
    "start_rd": "max_rd",
    "min_owed": "max_owed",
    "start_volatility": "max_volatility",
}


class GlickoModel(RatingModel):
    key = "glicko2"
    label = "Glicko-2"
    rules_class = Rules
    described = PARAMETERS
    formulas = (formulas, glicko2)
    player_record = GlickoPlayer
    ledger_terms = frozenset({"weight"})
    has_seeds = True
    weighs_by_those_who_stayed = True

    @property
    def sum_in_words(self) -> str:
        return "weight × (Glicko-2 result + bonus)"

    def start(self, origin_rating: float) -> Standing:
        return Standing(origin_rating, self.rules.start_rd, self.rules.start_volatility)

    def carried_rd(self, rd: float | None) -> float:
        return self.rules.start_rd if rd is None else clamp(rd, self.rules.min_rd, self.rules.max_rd)

    def volatility(self, standing: Standing) -> float:
        return standing.volatility

    def log_odds_per_point(self, sizes: Sequence[Any], mean_variances: Sequence[Any]) -> Any:
        joint_phi = np.sqrt(sum(mean_variances)) / self.rules.scale
        return np.array(list(map(glicko2.g, joint_phi.tolist()))) / self.rules.scale

    def tunables(self) -> list[Tunable]:
        return [tunable for tunable in TUNABLES if getattr(self.rules, tunable.name)]

    def with_constants(self, constants: Mapping[str, float]) -> Rules:
        old, new = self.rules, self.rules._replace(**constants)
        # Where time away leads back to a newcomer's RD, as published, it goes on doing so.
        max_rd = new.start_rd if old.max_rd == old.start_rd else max(old.max_rd, new.start_rd)
        return new._replace(max_rd=max_rd, min_rd=min(new.min_rd, new.start_rd))

    def contradictions(self, edited_from: Rules) -> dict[str, str]:
        return {
            low: f"This cannot be above {high}."
            for low, high in NEVER_ABOVE.items()
            if getattr(self.rules, low) > getattr(self.rules, high)
        }
