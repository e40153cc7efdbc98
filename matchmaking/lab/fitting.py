"""Fits constants on the first 60% of history, and scores them on the rest."""

from functools import partial
from typing import Any

from elefrac_admin.audit.services import Actor
from elefrac_admin.db.locks import read_snapshot
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.reporting import Progress, Report
from matchmaking.core.advantages import MATCHES_WEIGHED, games_in, measure, supported_credits
from matchmaking.lab.comparing import compare_rule_sets, scores_of
from matchmaking.lab.rule_sets import copy_rule_set
from ratings.core.catalogue import AnyRules
from ratings.core.fitting import MOST_MATCHES_FITTED, History, fit, training_size
from ratings.core.rules import PUBLISHED
from ratings.core.scoring import ENOUGH
from ratings.core.team_skill import QUEUE_SKILL, TEAM_SKILL, TEAM_SKILL_SCORES
from ratings.ledger.facts import read_batches, read_carried, read_levels
from ratings.models import Match, RuleSet


def fit_rule_set(rule_set: RuleSet, progress: Progress) -> Report:
    history = read_history()
    training = training_size(len(history))
    if training < ENOUGH:
        raise Refusal(f"A fit needs at least {ENOUGH * 5 // 3} rated matches, and there are {len(history)}.")
    rules = fit(history.training_part(), rule_set.rules, partial(progress, "Fitting"))
    fitted = copy_rule_set(Actor.automatic(), rule_set, "fitted", rounded(rules, rule_set.rules))
    report = compare_rule_sets([rule_set, fitted], progress)
    seen = f"the first {training:,}"
    if training > MOST_MATCHES_FITTED:
        seen = f"the last {MOST_MATCHES_FITTED:,} of {seen}"
    report.notes.insert(0, f"Fitted on {seen}, and saved as {fitted}.")
    return report


def compare_models(progress: Progress) -> dict[str, dict[str, Any]]:
    """Scores the shipped rule sets. The credits, and `team_skill` with all evidence, see the first 60%."""
    history = read_history()
    if not history:
        raise Refusal("There is no rated match to compare the models on.")
    training = training_size(len(history))
    models: dict[str, AnyRules] = {
        "published": PUBLISHED,
        "team_skill": fit(history.training_part(), TEAM_SKILL_SCORES, partial(progress, "Fitting")),
        "team_skill_unfitted": TEAM_SKILL,
        "queue_skill": QUEUE_SKILL,
        "team_skill_scores": TEAM_SKILL_SCORES,
    }
    progress("Scoring the models")
    predictions = {name: history.predictions(rules)[training:] for name, rules in models.items()}
    scores = {name: scores_of(own, predictions["published"]) for name, own in predictions.items()}
    seen = history.part(training - MATCHES_WEIGHED, training)
    credits = supported_credits(measure(games_in(seen.rated(PUBLISHED), PUBLISHED)))
    credited = scores_of(history.predictions(PUBLISHED, credits)[training:], predictions["published"])
    return scores | {"published_with_credits": credited | {"credits": credits._asdict()}}


def read_history(latest: int | None = None) -> History:
    with read_snapshot():
        times = Match.objects.order_by("-played_at").values_list("played_at", flat=True)
        since = times[latest:].first() if latest else None
        matches = Match.objects.filter(played_at__gte=since) if since else Match.objects.all()
        return History(read_batches(matches), read_levels(), read_carried())


def rounded(fitted: Any, start: Any) -> AnyRules:
    """A fit is not good for more than four digits, and people have to read them."""
    changed = {name: value for name, value in fitted._asdict().items() if value != getattr(start, name)}
    return fitted._replace(**{name: float(f"{value:.4g}") for name, value in changed.items()})
