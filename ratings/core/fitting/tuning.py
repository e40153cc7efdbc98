"""Fits a rule set's constants to history."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from more_itertools import tail

from ratings.core.fitting.predicting import Levels, predict, winner_of
from ratings.core.fitting.search import Array, Constants, Model, Progress, best_constants
from ratings.core.fitting.tunables import tunables_of
from ratings.core.numbers import clamp
from ratings.core.records import MatchRecord, Winner
from ratings.core.rules import Rules
from ratings.core.team_skill import BOUNDS, TEAM_SKILL, TeamSkillRules
from ratings.core.team_skill.trials import Trials

SomeRules = TypeVar("SomeRules", Rules, TeamSkillRules)

MOST_MATCHES_FITTED = 4000
DEFAULT_WORTH_IN_MATCHES = 20


def training_size(matches: int) -> int:
    """How many of the earliest matches a fit may see: 60%."""
    return matches * 3 // 5


def fit(
    training_matches: Iterable[MatchRecord],
    start_rules: SomeRules,
    levels: Levels | None = None,
    progress: Progress | None = None,
) -> SomeRules:
    """`start_rules` decides which extras are on, and gives every constant that is not fitted."""
    matches = list(tail(MOST_MATCHES_FITTED, training_matches))
    winners = list(map(winner_of, matches))
    if all(winner == Winner.DRAW for winner in winners):
        return start_rules
    rules = _with(start_rules, _counted_constants(winners, start_rules))
    model = _model(matches, rules, levels)
    return _with(rules, best_constants(model, tunables_of(rules), winners, progress))


def _counted_constants(winners: Sequence[int], rules: Rules | TeamSkillRules) -> Constants:
    """Log loss leaves draws out, so it says little about their chance. That is counted instead."""
    if isinstance(rules, Rules):
        return {}
    draws = winners.count(Winner.DRAW) + TEAM_SKILL.draw_chance * DEFAULT_WORTH_IN_MATCHES
    return {"draw_chance": clamp(draws / (len(winners) + DEFAULT_WORTH_IN_MATCHES), *BOUNDS["draw_chance"])}


def _model(matches: Sequence[MatchRecord], rules: SomeRules, levels: Levels | None) -> Model:
    if isinstance(rules, TeamSkillRules):
        trials = Trials(matches, rules)
        return lambda candidates: trials.win_chances([_with(rules, c) for c in candidates])

    def one_at_a_time(candidates: list[Constants]) -> Array:
        predictions = (predict(matches, _with(rules, c), levels) for c in candidates)
        return np.array([[prediction.chance for prediction in made] for made in predictions]).T

    return one_at_a_time


def _with(rules: SomeRules, constants: dict[str, Any]) -> SomeRules:
    changed = rules._replace(**constants)
    if isinstance(changed, Rules) and isinstance(rules, Rules):
        # Where time away leads back to a newcomer's RD, as published, it goes on doing so.
        max_rd = changed.start_rd if rules.max_rd == rules.start_rd else max(rules.max_rd, changed.start_rd)
        changed = changed._replace(max_rd=max_rd, min_rd=min(changed.min_rd, changed.start_rd))
    return changed
