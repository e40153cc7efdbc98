from datetime import datetime
from typing import Any

from django.dispatch import receiver

from elefrac_admin.audit.services import Actor
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.tasks import job, sweeping
from elefrac_admin.tablefile.uploads import on_this_machine
from elefrac_admin.web.formats import counted
from matchmaking.forms.jobs import MatchesUploadForm, PubobotUploadForm, RatingsUploadForm
from matchmaking.forms.lab import CompareForm
from matchmaking.services.cases import leads
from matchmaking.services.corrections import deciding
from matchmaking.services.corrections.verifying import verify_everything
from matchmaking.services.health import advice, analysis
from matchmaking.services.imports import carried_ratings
from matchmaking.services.imports.importing import import_history
from matchmaking.services.imports.opening import open_history
from matchmaking.services.imports.pubobot import PubobotDump
from matchmaking.services.imports.survey import survey
from matchmaking.services.lab import comparing, fitting
from matchmaking.services.lab.comparing import why_outdated
from matchmaking.services.pickups.repeats import forget_old_requests
from matchmaking.services.results import intake, recovery
from matchmaking.services.servers import webhook
from ratings.models import Correction, RuleSet
from ratings.services.ledger import updating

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


@job("Import ratings", form=RatingsUploadForm, has_preview=True, details_template="ratings/movers.html")
def import_ratings(
    progress: Progress,
    preview: bool,
    source: dict[str, str],
    centre: float,
    scale: float,
    as_of: str | None,
    basis: str | None = None,
) -> Report:
    """Carries ratings over from another system, as one correction that can be undone."""
    conversion = carried_ratings.Conversion(centre, scale, datetime.fromisoformat(as_of) if as_of else None)
    with on_this_machine(source) as file:
        return carried_ratings.import_ratings(file, conversion, progress, preview=preview, basis=basis)


@job("Void a match", has_preview=True, details_template="ratings/movers.html")
def void_match(progress: Progress, preview: bool, reason: str, match_id: str) -> Report:
    """Voids a match, and rates everything after it again. It can be undone on the Corrections page."""
    voiding = Correction(kind=Correction.Kind.VOID, reason=reason, match_id=match_id)
    return _correct(voiding, progress, preview)


@job("Merge players", has_preview=True, details_template="ratings/movers.html")
def merge_players(progress: Progress, preview: bool, reason: str, keep: int, drop: int) -> Report:
    """Rates two accounts as one. It can be undone on the Corrections page."""
    merge = Correction(kind=Correction.Kind.MERGE, reason=reason, player_id=keep, dropped_id=drop)
    return _correct(merge, progress, preview)


@job("Undo an import", has_preview=True, details_template="ratings/movers.html")
def undo_import(progress: Progress, preview: bool, reason: str, match_import: int) -> Report:
    """Withdraws all that an import of matches added. It can be put back on the Corrections page."""
    undoing = Correction(kind=Correction.Kind.WITHDRAW, reason=reason, match_import_id=match_import)
    return _correct(undoing, progress, preview)


@job("Preview a correction")
def preview_correction(progress: Progress, correction: int) -> Report:
    """Works out what a correction would do, when that means replaying a long history."""
    deciding.refresh_preview(Correction.objects.get(pk=correction), progress)
    return Report("The preview is on the correction's page.")


@job("Verify ratings", form=JobForm)
def verify(progress: Progress) -> Report:
    """Checks every match against its sources, and every rating against a replay. It changes neither."""
    return verify_everything(progress)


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


def _correct(correction: Correction, progress: Progress, preview: bool) -> Report:
    progress("Working out the effect")
    if preview:
        effect = deciding.preview(correction, progress)
    else:
        effect = deciding.propose_and_apply(Actor.on_command_line(), correction, progress)
        updating.rate_waiting_changes(progress)
    summary = f"{counted(effect.players, 'player')} {'would move' if preview else 'moved'}."
    notes = [
        f"Matches changed: {effect.changed_matches:,}. Later ones affected: {effect.knock_on_matches:,}."
    ]
    return Report(summary, notes + effect.side_effects, {"movers": effect.movers})


@receiver(sweeping)
def keep_health_current(**kwargs: Any) -> None:
    analysis.request_analysis_if_due()
    advice.request_advice_if_due()


@receiver(sweeping)
def look_after_results(**kwargs: Any) -> None:
    intake.file_abandoned_results()
    webhook.announce_news()
    forget_old_requests()
