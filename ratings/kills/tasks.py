from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.tasks import job
from elefrac_admin.tablefile.uploads import on_this_machine
from ratings.kills import reports as kill_reports
from ratings.kills.forms import KillsUploadForm


@job("Import kills", form=KillsUploadForm, has_preview=True)
def import_kills(
    progress: Progress, preview: bool, source: dict[str, str], basis: str | None = None
) -> Report:
    """Stores the kill feeds of stored matches, for kill skill. The same kills again change nothing."""
    with on_this_machine(source) as file:
        return kill_reports.import_kills(file, progress, preview=preview, basis=basis)
