from datetime import datetime
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from celery import shared_task
from django.dispatch import receiver
from django.utils import timezone

from elefrac_admin.audit.services import Actor
from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.jobs.queue import start_job
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.tasks import job, sweeping
from elefrac_admin.tablefile.source import Source
from elefrac_admin.web.formats import counted
from ratings.forms import PlayersUploadForm, SeedingForm
from ratings.services import nightly, player_files, recalculation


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


@job("Nightly RD inflation", form=JobForm)
def inflate_rd(progress: Progress) -> Report:
    """Grows the RDs shown in lists and records the day's snapshot. It changes no rating."""
    return nightly.inflate_rd(progress)


@job("Replay", runs_again=True)
def catch_up(progress: Progress) -> Report:
    """Rates history again from the earliest match that has changed."""
    return Report(f"Replayed {counted(recalculation.catch_up(progress), 'match', 'matches')}.")


@shared_task(name="ratings.start_nightly")
def start_nightly() -> None:
    """Once a day, however many schedulers ask."""
    token = uuid5(NAMESPACE_OID, f"nightly {timezone.now().date()}")
    start_job("inflate_rd", Actor.automatic(), reason="The nightly schedule", token=token)


@receiver(sweeping)
def start_overdue_work(**kwargs: Any) -> None:
    if timezone.now().hour > 0:  # the site was down at the scheduled time
        start_nightly()
    recalculation.request_catch_up("Changes were waiting to be rated")
