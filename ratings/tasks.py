from datetime import datetime
from typing import Any

from django.dispatch import receiver

from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.runner import job_succeeded
from elefrac_admin.jobs.tasks import job, sweeping
from elefrac_admin.tablefile.source import Source
from elefrac_admin.web.formats import counted
from ratings.forms import PlayersUploadForm, SeedingForm
from ratings.services import catching_up, nightly, player_files, recalculation


@job("Recalculate", form=JobForm, has_preview=True, details_template="ratings/movers.html")
def recalculate(progress: Progress, preview: bool) -> Report:
    """Replays all history under the live rules, and replaces every rating at once."""
    replay = recalculation.preview if preview else recalculation.recalculate
    return replay(progress).report(preview=preview)


@job("Seed accounts", form=SeedingForm, has_preview=True, details_template="ratings/movers.html")
def seed_accounts(progress: Progress, preview: bool, before: str | None) -> Report:
    """Sets, moves or clears the cutover. Earlier matches give each account its first rating."""
    cutover = recalculation.NewCutover(datetime.fromisoformat(before) if before else None)
    replay = recalculation.preview if preview else recalculation.recalculate
    report = replay(progress, cutover).report(preview=preview)
    report.notes.insert(
        0, f"Cutover: {cutover.at:%Y-%m-%d %H:%M:%S} UTC." if cutover.at else "Cutover: none."
    )
    return report


@job("Import players", form=PlayersUploadForm, has_preview=True)
def import_players(progress: Progress, preview: bool, source: dict[str, str]) -> Report:
    """Stores names and levels from a file. Levels decide where a new rating starts."""
    return player_files.import_players(Source(**source), progress, preview=preview)


@job("Nightly RD inflation", form=JobForm, nightly=True)
def inflate_rd(progress: Progress) -> Report:
    """Grows the RDs shown in lists and records the day's snapshot. It changes no rating."""
    return nightly.inflate_rd(progress)


@job("Replay")
def catch_up(progress: Progress) -> Report:
    """Rates history again from the earliest match that has changed."""
    catching_up.wait_for_a_lull(progress)
    return Report(f"Replayed {counted(catching_up.catch_up(progress), 'match', 'matches')}.")


@receiver([sweeping, job_succeeded])
def take_up_waiting_changes(**kwargs: Any) -> None:
    catching_up.request_catch_up("Changes were waiting to be rated")
