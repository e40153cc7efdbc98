from datetime import datetime
from typing import Any

from elefrac_admin.audit.services import Actor
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.tasks import job
from elefrac_admin.tablefile.uploads import on_this_machine
from elefrac_admin.wording import counted
from matchmaking.corrections import carried_ratings, deciding, ratings_files, reading_again
from matchmaking.corrections.forms.ratings import RatingsUploadForm
from ratings.ledger import updating
from ratings.models import Correction


@job(
    "Import ratings",
    form=RatingsUploadForm,
    has_preview=True,
    details_template="ledger/movers.html",
    failure_template="corrections/ratings_question.html",
)
def import_ratings(
    progress: Progress,
    preview: bool,
    source: dict[str, str],
    centre: float,
    scale: float,
    as_of: str | None,
    meaning: str = "",
    basis: str | None = None,
) -> Report:
    """Carries ratings over from another system, as one correction that can be undone."""
    conversion = carried_ratings.Conversion(
        centre,
        scale,
        datetime.fromisoformat(as_of) if as_of else None,
        carried_ratings.Meaning(meaning) if meaning else None,
    )
    with on_this_machine(source) as file:
        return carried_ratings.import_ratings(file, conversion, progress, preview=preview, basis=basis)


@job("Read a ratings file", next_page="corrections:ratings-mapping")
def survey_ratings(progress: Progress, source: dict[str, str], **for_the_import: Any) -> Report:
    """Finds a file's columns, so that you can say what they mean."""
    with on_this_machine(source) as file:
        return ratings_files.survey(file)


@job("Void a match", has_preview=True, details_template="ledger/movers.html")
def void_match(progress: Progress, preview: bool, reason: str, match_id: str) -> Report:
    """Voids a match, and rates everything after it again. It can be undone on the Corrections page."""
    voiding = Correction(kind=Correction.Kind.VOID, reason=reason, match_id=match_id)
    return _correct(voiding, progress, preview)


@job("Merge players", has_preview=True, details_template="ledger/movers.html")
def merge_players(progress: Progress, preview: bool, reason: str, keep: int, drop: int) -> Report:
    """Rates two accounts as one. It can be undone on the Corrections page."""
    merge = Correction(kind=Correction.Kind.MERGE, reason=reason, player_id=keep, dropped_id=drop)
    return _correct(merge, progress, preview)


@job("Undo an import", has_preview=True, details_template="ledger/movers.html")
def undo_import(progress: Progress, preview: bool, reason: str, match_import: int) -> Report:
    """Withdraws all that an import of matches added. It can be put back on the Corrections page."""
    undoing = Correction(kind=Correction.Kind.WITHDRAW, reason=reason, match_import_id=match_import)
    return _correct(undoing, progress, preview)


@job("Read a sheet again", has_preview=True, details_template="imports/report.html")
def read_again(progress: Progress, preview: bool, source: dict[str, str], basis: str | None = None) -> Report:
    """Replaces a sheet's stored rows with another reading of them, such as in another time zone."""
    with on_this_machine(source) as file:
        return reading_again.read_again(file, progress, preview=preview, basis=basis)


@job("Preview a correction")
def preview_correction(progress: Progress, correction: int) -> Report:
    """Works out what a correction would do, when that means replaying a long history."""
    deciding.refresh_preview(Correction.objects.get(pk=correction), progress)
    return Report("The preview is on the correction's page.")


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
