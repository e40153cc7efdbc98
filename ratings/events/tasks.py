from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.tasks import job
from elefrac_admin.tablefile.uploads import on_this_machine
from ratings.events import importing as event_import
from ratings.events.forms import EventsUploadForm


@job("Import events", form=EventsUploadForm, has_preview=True)
def import_events(progress: Progress, preview: bool, source: dict[str, str]) -> Report:
    """Stores tournament results from a file, for the season table. It changes no rating."""
    with on_this_machine(source) as file:
        return event_import.import_events(file, progress, preview=preview)
