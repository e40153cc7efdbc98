"""The rating models that a rule set can choose from."""

from functools import lru_cache

from ratings.core.glicko.model import GlickoModel
from ratings.core.model import RatingModel
from ratings.core.rules import Rules
from ratings.core.team_skill.model import TeamSkillModel
from ratings.core.team_skill.rules import TeamSkillRules

AnyRules = Rules | TeamSkillRules
MODELS: dict[str, type[RatingModel]] = {model.key: model for model in (GlickoModel, TeamSkillModel)}


@lru_cache(maxsize=256, typed=True)
def model_of(rules: AnyRules) -> RatingModel:
    return next(model(rules) for model in MODELS.values() if isinstance(rules, model.rules_class))
