"""Gives and keeps the advice on the rules. Nothing here ever switches them."""

from datetime import timedelta
from functools import partial
from typing import Any

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.clock import is_recent
from elefrac_admin.jobs.queue import start_job
from elefrac_admin.jobs.reporting import Progress, Report
from matchmaking.core import advice
from matchmaking.lab.fitting import read_history, rounded
from matchmaking.lab.freshness import BIG_CHANGE, REFRESH_EVERY, count_rated, has_failed_lately
from matchmaking.lab.rule_sets import copy_rule_set
from matchmaking.models import Advice
from ratings.core.catalogue import AnyRules, model_of
from ratings.core.fitting import History, fit
from ratings.core.records import Winner
from ratings.core.team_skill import TEAM_SKILL_SCORES
from ratings.ledger.generations import PRESETS, ensure_live_generation, ratings_lock
from ratings.models import Generation, RuleSet, mode_label

RENEWED_EVERY = timedelta(weeks=1)
# Older matches say little about how to rate the next ones.
MATCHES_WEIGHED = 50_000
FITTED_FROM, FITTED = "team_skill_scores", "team skill tuned to your games"


def advise(progress: Progress) -> Report:
    ensure_live_generation()  # A backup from an older version lacks the newer presets.
    progress("Reading matches")
    live, history, rated = Generation.live(), read_history(MATCHES_WEIGHED), count_rated()
    finding, fitted = advice.too_few(advice.count_decided(history)), {}
    if advice.count_decided(history) >= advice.LEAST_DECIDED:
        shipped = (
            RuleSet.objects.filter(name__in=PRESETS, frozen=True).exclude(pk=live.rule_set_id).order_by("pk")
        )
        tuned = fit(history.training_part(), TEAM_SKILL_SCORES, partial(progress, "Fitting"))
        fitted = {FITTED: rounded(tuned, TEAM_SKILL_SCORES)}
        finding = advice.weigh(history, live.rules, {one.name: one.rules for one in shipped}, fitted)

    with ratings_lock():
        better = (
            _stored(fitted[FITTED])
            if finding.better == FITTED
            else RuleSet.objects.filter(name=finding.better or "").first()
        )
        was_dismissed = Advice.objects.filter(live=live.rule_set, rule_set=better, is_dismissed=True).exists()
        Advice.objects.all().delete()
        given = Advice.objects.create(
            live=live.rule_set,
            matches=rated,
            revision=live.revision,
            verdict=finding.verdict,
            summary=finding.summary,
            rule_set=better,
            cautions=_cautions(history, better),
            challenges=[challenge._asdict() for challenge in finding.challenges],
            is_dismissed=was_dismissed,
        )
    answer: dict[str, Any] = {
        "verdict": given.verdict,
        "summary": given.summary,
        "rule_set": better and better.name,
    }
    return Report(given.summary, given.cautions, answer | {"challenges": given.challenges})


def current_advice(live: Generation) -> Advice | None:
    """Advice about other rules than the live ones is no longer any."""
    return Advice.objects.filter(live=live.rule_set_id).select_related("rule_set").first()


def dismiss(actor: Actor, key: int) -> None:
    if Advice.objects.filter(pk=key, is_dismissed=False).update(is_dismissed=True):
        audit(actor, "Dismissed the advice to switch rules")


def request_advice_if_due() -> None:
    """Advice is renewed weekly, and sooner after a switch, an import or the hundredth match."""
    live = Generation.live()
    last = current_advice(live)
    if last and last.revision == live.revision:
        return
    if has_failed_lately("advise"):
        return
    rated = count_rated()
    if last is None:
        is_due = rated > 0
    else:
        has_grown = abs(rated - last.matches) > BIG_CHANGE * last.matches
        holds_for = REFRESH_EVERY if last.verdict == advice.Verdict.TOO_FEW else RENEWED_EVERY
        is_due = has_grown or not is_recent(last.made_at, holds_for)
    if is_due:
        start_job("advise", Actor.automatic(), reason="The advice is due")


def _stored(rules: AnyRules) -> RuleSet:
    """Asking again about the same history makes no second copy."""
    same = (
        one
        for one in RuleSet.objects.filter(name__startswith=FITTED_FROM).order_by("pk")
        if one.rules == rules
    )
    return next(same, None) or copy_rule_set(
        Actor.automatic(),
        RuleSet(name=FITTED_FROM, model=model_of(rules).key, balancing=PRESETS[FITTED_FROM][1]),
        "fitted",
        rules,
    )


def _cautions(history: History, better: RuleSet | None) -> list[str]:
    cautions = better.rating_model.cautions() if better and history.has_own_scores else []
    matches = history.matches
    for mode in sorted(set(matches["mode"].tolist())):
        winners = matches["winner"][(matches["mode"] == mode) & ~matches["winners_first"]].tolist()
        if note := advice.about_one_sided_wins(winners.count(Winner.SIDE_1), winners.count(Winner.SIDE_2)):
            cautions.append(f"{mode_label(mode)}: {note}")
    return cautions
