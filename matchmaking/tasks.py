from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.tasks import job
from elefrac_admin.tablefile.source import Source
from matchmaking.forms import MatchesUploadForm
from matchmaking.services import match_import


@job("Import matches", form=MatchesUploadForm, has_preview=True)
def import_matches(progress: Progress, preview: bool, source: dict[str, str]) -> Report:
    """Stores and rates the matches in a file. The same file again changes nothing."""
    return match_import.import_matches(Source(**source), progress, preview=preview)
