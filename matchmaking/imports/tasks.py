from typing import Any

from django.dispatch import receiver

from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.tasks import job, sweeping
from elefrac_admin.tablefile.uploads import on_this_machine
from matchmaking.imports.forms.uploads import MatchesUploadForm, PubobotUploadForm
from matchmaking.imports.importing import import_history
from matchmaking.imports.opening import open_history
from matchmaking.imports.pubobot import PubobotDump
from matchmaking.imports.survey import survey
from ratings.matches.staging import discard_abandoned_imports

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


@receiver(sweeping)
def clear_away_abandoned_imports(**kwargs: Any) -> None:
    discard_abandoned_imports()
