"""Fits constants on the first 60% of history, and scores them on the rest."""

from functools import partial
from itertools import islice
from typing import Any

from more_itertools import transpose

from elefrac_admin.audit.services import Actor
from elefrac_admin.db.locks import read_snapshot
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.reporting import Progress, Report
from matchmaking.services.lab.comparing import compare_rule_sets
from matchmaking.services.lab.history import History
from matchmaking.services.lab.rule_sets import copy_rule_set
from matchmaking.services.lab.scores import scores_of
from ratings.core import fitting
from ratings.core.rating_models import AnyRules
from ratings.core.rules import PUBLISHED
from ratings.core.scoring import ENOUGH
from ratings.core.team_skill import QUEUE_SKILL, TEAM_SKILL
from ratings.models import RuleSet
from ratings.services.facts.reading import read_levels


def fit_rule_set(rule_set: RuleSet, progress: Progress) -> Report:
    history = History.so_far()
    rateable, start = history.count_rateable(), rule_set.rules
    if (training := fitting.training_size(rateable)) < ENOUGH:
        raise Refusal(f"A fit needs at least {ENOUGH * 5 // 3} rated matches, and there are {rateable}.")
    rules = _rounded(_fitted(start, history, training, progress), start)
    fitted = copy_rule_set(Actor.automatic(), rule_set, "fitted", rules)
    report = compare_rule_sets([rule_set, fitted], progress)
    seen = f"the first {training:,}"
    if training > fitting.MOST_MATCHES_FITTED:
        seen = f"the last {fitting.MOST_MATCHES_FITTED:,} of {seen}"
    report.notes.insert(0, f"Fitted on {seen}, and saved as {fitted}.")
    return report


def compare_models(progress: Progress) -> dict[str, dict[str, Any]]:
    """The shipped rule sets, with `team_skill` fitted on the first 60%. It saves nothing."""
    with read_snapshot():
        history, levels = History.so_far(), read_levels()
        if not (rateable := history.count_rateable()):
            raise Refusal("There is no rated match to compare the models on.")
        training = fitting.training_size(rateable)
        models: dict[str, AnyRules] = {
            "published": PUBLISHED,
            "team_skill": _fitted(TEAM_SKILL, history, training, progress),
            "team_skill_unfitted": TEAM_SKILL,
            "queue_skill": QUEUE_SKILL,
        }
        progress("Scoring the models")
        predictors = [fitting.predictor(rules, levels) for rules in models.values()]
        made = ([predict(match) for predict in predictors] for match in history.rateable())
        predictions = dict(zip(models, map(list, transpose(islice(made, training, None))), strict=True))
    return {name: scores_of(own, predictions["published"]) for name, own in predictions.items()}


def _fitted(start: Any, history: History, training: int, progress: Progress) -> AnyRules:
    matches = islice(history.rateable(), training)
    return fitting.fit(matches, start, read_levels(), partial(progress, "Fitting"))


def _rounded(fitted: Any, start: Any) -> AnyRules:
    """A fit is not good for more than four digits, and people have to read them."""
    changed = {name: value for name, value in fitted._asdict().items() if value != getattr(start, name)}
    return fitted._replace(**{name: float(f"{value:.4g}") for name, value in changed.items()})
