from typing import Any

from django.dispatch import receiver

from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.tasks import job, sweeping
from elefrac_admin.tablefile.source import Source
from matchmaking.forms.jobs import MatchesUploadForm
from matchmaking.services import leads, match_import, recovery, results, webhook


@job("Import matches", form=MatchesUploadForm, has_preview=True)
def import_matches(progress: Progress, preview: bool, source: dict[str, str]) -> Report:
    """Stores and rates the matches in a file. The same file again changes nothing."""
    return match_import.import_matches(Source(**source), progress, preview=preview)


@job("Recover results", form=JobForm, has_preview=True, details_template="inbox/moves.html")
def recover_results(progress: Progress, preview: bool) -> Report:
    """Pairs matches that lack a result with scoreboards that were filed under another id."""
    return recovery.recover_results(progress, preview=preview)


@job("Find leads", form=JobForm, nightly=True)
def find_leads(progress: Progress) -> Report:
    """Looks for smurfs, win trading, deliberate losing and habitual leaving. It also runs every night."""
    return leads.refresh_leads(progress)


@receiver(sweeping)
def look_after_results(**kwargs: Any) -> None:
    results.file_abandoned_results()
    webhook.announce_news()
