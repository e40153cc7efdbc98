from dataclasses import replace
from datetime import datetime
from typing import Any

from django.dispatch import receiver
from django.utils import timezone

from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.jobs.outcomes import record_outcome
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.runner import job_succeeded
from elefrac_admin.jobs.tasks import job, sweeping
from elefrac_admin.wording import counted, exact_time
from ratings.ledger import nightly, recalculation, updating
from ratings.ledger.comparison import Comparison
from ratings.ledger.forms import SeedingForm
from ratings.ledger.generations import discard_abandoned_generations
from ratings.ledger.recalculation import NewCutover, Plan
from ratings.models import Generation


@job("Recalculate", form=JobForm, has_preview=True, details_template="ledger/movers.html")
def recalculate(progress: Progress, preview: bool, basis: str | None = None) -> Report:
    """Replays all history under the live rules, and replaces every rating at once."""
    return recalculate_with_report(progress, preview, Plan(), basis, [])


def _describe_cutover(before: str | None, **_: Any) -> str:
    return f"Cutover: {exact_time(datetime.fromisoformat(before))}." if before else "Cutover: none."


@job(
    "Seed accounts",
    form=SeedingForm,
    has_preview=True,
    details_template="ledger/movers.html",
    describe=_describe_cutover,
)
def seed_accounts(progress: Progress, preview: bool, before: str | None, basis: str | None = None) -> Report:
    """Sets, moves or clears the cutover. Earlier matches give each account its first rating."""
    cutover = datetime.fromisoformat(before) if before else None
    notes, model = [_describe_cutover(before)], Generation.live().model
    if cutover and cutover > timezone.now():
        notes.append("That is in the future, so no match will be rated until then.")
    if not model.has_seeds:
        notes.append(f"{model.label} has no seeds, so the cutover only counts under Glicko-2 rules.")
    return recalculate_with_report(progress, preview, Plan(cutover=NewCutover(cutover)), basis, notes)


@job("Nightly RD inflation", form=JobForm, nightly=True)
def inflate_rd(progress: Progress) -> Report:
    """Grows the RDs shown in lists and records the day's snapshot. It changes no rating."""
    return nightly.inflate_rd(progress)


@job("Replay")
def replay(progress: Progress) -> Report:
    """Rates history again from the earliest match that has changed."""
    updating.wait_for_a_lull(progress)
    return Report(f"Replayed {counted(updating.rate_waiting_changes(progress), 'match', 'matches')}.")


def recalculate_with_report(
    progress: Progress, preview: bool, plan: Plan, basis: str | None, notes: list[str], **details: Any
) -> Report:
    def describe(comparison: Comparison) -> Report:
        report = comparison.report(preview=preview)
        return replace(report, notes=notes + report.notes, details=report.details | details)

    if preview:
        return describe(recalculation.preview(progress, plan))
    comparison = recalculation.recalculate(progress, plan, basis, lambda done: record_outcome(describe(done)))
    return describe(comparison)


@receiver([sweeping, job_succeeded])
def take_up_waiting_changes(**kwargs: Any) -> None:
    updating.queue_replay("Changes were waiting to be rated")


@receiver(sweeping)
def clear_away_abandoned_work(**kwargs: Any) -> None:
    discard_abandoned_generations()
