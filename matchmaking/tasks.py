from typing import Any

from django.dispatch import receiver

from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.tasks import job, sweeping
from elefrac_admin.tablefile.uploads import on_this_machine
from matchmaking.forms.jobs import MatchesUploadForm
from matchmaking.forms.lab import CompareForm
from matchmaking.services import lab
from matchmaking.services.cases import leads
from matchmaking.services.health import analysis
from matchmaking.services.imports import importing
from matchmaking.services.lab.comparing import why_outdated
from matchmaking.services.results import intake, recovery
from matchmaking.services.servers import webhook
from ratings.models import RuleSet


@job("Import matches", form=MatchesUploadForm, has_preview=True)
def import_matches(
    progress: Progress, preview: bool, source: dict[str, str], basis: str | None = None
) -> Report:
    """Stores and rates the matches in a file. The same file again changes nothing."""
    with on_this_machine(source) as file:
        return importing.import_matches(file, progress, preview=preview, basis=basis)


@job("Recover results", form=JobForm, has_preview=True, details_template="inbox/moves.html")
def recover_results(progress: Progress, preview: bool, basis: str | None = None) -> Report:
    """Pairs matches that lack a result with scoreboards that were filed under another id."""
    return recovery.recover_results(progress, preview=preview, basis=basis)


@job("Find leads", form=JobForm, nightly=True)
def find_leads(progress: Progress) -> Report:
    """Looks for smurfs, win trading, deliberate losing and habitual leaving. It also runs every night."""
    return leads.refresh_leads(progress)


@job("Analyse health", form=JobForm, nightly=True)
def analyse(progress: Progress) -> Report:
    """Works out the figures on the Health pages. It also runs by itself when history changes."""
    return analysis.analyse(progress)


@job("Compare rule sets", form=CompareForm, details_template="lab/comparison.html", why_outdated=why_outdated)
def compare_rule_sets(progress: Progress, rule_sets: list[int], ignore_cutover: bool) -> Report:
    """Runs rule sets over history beside the live one, without touching a rating."""
    chosen = list(RuleSet.objects.filter(pk__in=rule_sets).order_by("pk"))
    return lab.compare_rule_sets(chosen, progress, ignore_cutover=ignore_cutover)


@job("Fit a rule set", details_template="lab/comparison.html", why_outdated=why_outdated)
def fit_rule_set(progress: Progress, rule_set: int) -> Report:
    """Tunes a copy on the first 60% of the matches, and reports on the last 40%, which it never saw."""
    start = RuleSet.objects.filter(pk=rule_set).first()
    if not start:
        raise Refusal("That rule set has been deleted, so nothing was done.")
    return lab.fit_rule_set(start, progress)


@receiver(sweeping)
def keep_health_current(**kwargs: Any) -> None:
    analysis.request_analysis_if_due()


@receiver(sweeping)
def look_after_results(**kwargs: Any) -> None:
    intake.file_abandoned_results()
    webhook.announce_news()
