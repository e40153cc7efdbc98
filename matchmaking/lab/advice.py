"""Gives and keeps the advice on the rules. Nothing here ever switches them."""

from datetime import timedelta
from functools import partial
from typing import Any

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.clock import is_recent
from elefrac_admin.jobs.queue import start_job
from elefrac_admin.jobs.reporting import Progress, Report
from matchmaking.core import advice
from matchmaking.core.advantages import MATCHES_WEIGHED
from matchmaking.lab.credits import in_words
from matchmaking.lab.fitting import read_history, rounded
from matchmaking.lab.freshness import BIG_CHANGE, REFRESH_EVERY, count_rated, has_failed_lately
from matchmaking.lab.suggestions import FITTED_FROM, suggest_credits, suggest_fitted
from matchmaking.models import Advice, DismissedAdvice
from ratings.core.catalogue import AnyRules
from ratings.core.fitting import History, fit
from ratings.core.records import Winner
from ratings.core.team_skill import TEAM_SKILL_SCORES
from ratings.ledger.generations import PRESETS, ensure_live_generation, ratings_lock
from ratings.models import Generation, RuleSet, mode_label

RENEWED_EVERY = timedelta(weeks=1)
FITTED = f"{FITTED_FROM} fitted"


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
        finding = advice.weigh(
            history, live.rules, {one.name: one.rules for one in shipped}, fitted, live.credits
        )

    with ratings_lock():
        last = current_advice(live)
        was_about_credits = last and last.is_about_credits
        better, summary = _better_rules(finding, live.rule_set, fitted)
        # Everywhere, the advised rules go by the name that they are stored under.
        names = {finding.better: str(better)}
        given = Advice(
            live=live.rule_set,
            matches=rated,
            revision=live.revision,
            verdict=finding.verdict,
            summary=summary,
            rule_set=better,
            cautions=_cautions(history, better),
            challenges=[c._replace(name=names.get(c.name, c.name))._asdict() for c in finding.challenges],
        )
        # A page that was opened before the renewal can then still dismiss it.
        given.pk = last.pk if last and was_about_credits == given.is_about_credits else None
        Advice.objects.all().delete()
        given.save()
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
    """The overview then keeps quiet about credits, or about other ratings, while these rules are live."""
    with ratings_lock():
        given = Advice.objects.filter(pk=key, rule_set__isnull=False).first()
        if given and not given.is_dismissed:
            DismissedAdvice.objects.create(live=given.live, is_about_credits=given.is_about_credits)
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


def _better_rules(
    finding: advice.Finding, live: RuleSet, fitted: dict[str, AnyRules]
) -> tuple[RuleSet | None, str]:
    """Returns the stored rules to switch to, and the whole summary."""
    if finding.better is None:
        return None, finding.summary
    if finding.better == advice.WITH_CREDITS:
        step = "change your credits to these" if live.credits else "add these credits"
        summary = f"Keep your rating, and {step}: {in_words(finding.credits)}. {finding.summary}"
        return suggest_credits(live, finding.credits), summary
    is_fitted = finding.better == FITTED
    better = suggest_fitted(fitted[FITTED]) if is_fitted else RuleSet.objects.get(name=finding.better)
    return better, f"Switch to {better}. {finding.summary}"


def _cautions(history: History, better: RuleSet | None) -> list[str]:
    cautions = better.rating_model.cautions() if better and history.has_own_scores else []
    matches = history.matches
    for mode in sorted(set(matches["mode"].tolist())):
        winners = matches["winner"][(matches["mode"] == mode) & ~matches["winners_first"]].tolist()
        if note := advice.about_one_sided_wins(winners.count(Winner.SIDE_1), winners.count(Winner.SIDE_2)):
            cautions.append(f"{mode_label(mode)}: {note}")
    return cautions
