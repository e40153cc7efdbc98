from typing import Any

from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.tasks import job
from matchmaking.lab import advice, comparing, fitting, switching
from matchmaking.lab.comparing import why_outdated
from matchmaking.lab.forms import CompareForm
from ratings.ledger.recalculation import Plan
from ratings.ledger.tasks import recalculate_with_report
from ratings.models import Generation, RuleSet


@job("Advise on the rules", form=JobForm)
def advise(progress: Progress) -> Report:
    """Says whether the rating works, and whether other rules would do better. It also runs every week."""
    return advice.advise(progress)


@job("Compare rule sets", form=CompareForm, details_template="lab/comparison.html", why_outdated=why_outdated)
def compare_rule_sets(progress: Progress, rule_sets: list[int], ignore_cutover: bool) -> Report:
    """Runs rule sets over history beside the live one, without touching a rating."""
    chosen = list(RuleSet.objects.filter(pk__in=rule_sets).order_by("pk"))
    return comparing.compare_rule_sets(chosen, progress, ignore_cutover=ignore_cutover)


@job("Fit a rule set", details_template="lab/comparison.html", why_outdated=why_outdated)
def fit_rule_set(progress: Progress, rule_set: int) -> Report:
    """Tunes a copy on the first 60% of the matches, and reports on the last 40%, which it never saw."""
    start = RuleSet.objects.filter(pk=rule_set).first()
    if not start:
        raise Refusal("That rule set has been deleted, so nothing was done.")
    return fitting.fit_rule_set(start, progress)


@job("Switch rules", has_preview=True, details_template="lab/switch.html")
def promote(
    progress: Progress, preview: bool, rule_set: int, basis: str | None = None, going_back: bool = False
) -> Report:
    """Rates all history under another rule set, and makes that live in one step."""
    plan, generation = Plan(rule_set=rule_set, going_back=going_back), Generation.live()
    live, chosen = generation.rule_set, plan.unsaved_generation(generation).rule_set
    details: dict[str, Any] = {"note": switching.note_on(live, chosen)}
    if preview:
        # If the draft is edited while it is scored, the preview must not vouch for the new values.
        plan = plan._replace(fingerprint=chosen.fingerprint)
        details["score"] = switching.score_on_history(live, chosen, progress)
    return recalculate_with_report(
        progress, preview, plan, basis, switching.notes_on(live, chosen), **details
    )
