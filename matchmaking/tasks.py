from typing import Any

from django.dispatch import receiver

from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.tasks import job, sweeping
from elefrac_admin.tablefile.uploads import on_this_machine
from matchmaking.forms.jobs import MatchesUploadForm, PubobotUploadForm
from matchmaking.forms.lab import CompareForm
from matchmaking.services.cases import leads
from matchmaking.services.health import advice, analysis
from matchmaking.services.imports.importing import import_history
from matchmaking.services.imports.opening import open_history
from matchmaking.services.imports.pubobot import PubobotDump
from matchmaking.services.imports.survey import survey
from matchmaking.services.lab import comparing, fitting
from matchmaking.services.lab.comparing import why_outdated
from matchmaking.services.pickups.repeats import forget_old_requests
from matchmaking.services.results import intake, recovery
from matchmaking.services.servers import webhook
from ratings.models import RuleSet

_IMPORTING: dict[str, Any] = {"has_preview": True, "details_template": "imports/report.html"}


@job("Import matches", form=MatchesUploadForm, failure_template="imports/failure.html", **_IMPORTING)
def import_matches(
    progress: Progress, preview: bool, source: dict[str, str], basis: str | None = None
) -> Report:
    """Stores and rates the matches in a file or sheet. The same file again changes nothing."""
    with on_this_machine(source) as file:
        return import_history(open_history(file, progress), file, progress, preview=preview, basis=basis)


@job("Import from PUBobot2", form=PubobotUploadForm, **_IMPORTING)
def import_pubobot(
    progress: Progress, preview: bool, source: dict[str, str], basis: str | None = None
) -> Report:
    """Stores and rates the matches in a dump of the pickup bot's tables.

    A later dump adds only what is new.
    """
    with on_this_machine(source) as file:
        return import_history(PubobotDump(file, progress), file, progress, preview=preview, basis=basis)


@job("Read a file", next_page="imports:mapping")
def survey_file(progress: Progress, source: dict[str, str]) -> Report:
    """Finds a file's columns and words, so that you can say what they mean."""
    with on_this_machine(source) as file:
        return survey(file, progress)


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


@receiver(sweeping)
def keep_health_current(**kwargs: Any) -> None:
    analysis.request_analysis_if_due()
    advice.request_advice_if_due()


@receiver(sweeping)
def look_after_results(**kwargs: Any) -> None:
    intake.file_abandoned_results()
    webhook.announce_news()
    forget_old_requests()
