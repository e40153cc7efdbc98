"""Running jobs: once each, however often they are delivered, and never left "running" by a crash."""

import logging
import time
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from django.db import connection
from django.db.models import F
from django.dispatch import Signal
from django.utils import timezone

from elefrac_admin.audit.models import Channel
from elefrac_admin.audit.services import Actor
from elefrac_admin.db.locks import Busy, discard_lock, process_lock
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.outcomes import running
from elefrac_admin.jobs.queue import enter, preview_again
from elefrac_admin.jobs.reporting import Progress, unobserved
from elefrac_admin.jobs.vitals import beat
from elefrac_admin.previews import StalePreview

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
SECONDS_BETWEEN_SAVES = 0.3

# Sent once an equal request would start a new job, so that last-moment work is not missed.
job_succeeded = Signal()


def run_queued(job_id: int) -> None:
    """If the database goes away meanwhile, no outcome can be stored, and a sweep queues the job again."""
    still_queued = Job.objects.filter(pk=job_id, status=Job.Status.QUEUED)
    job = still_queued.first()
    if job is None:
        return
    with suppress(Busy), process_lock(job.lock_name, wait=False):
        claimed = still_queued.update(
            status=Job.Status.RUNNING, started_at=timezone.now(), attempts=F("attempts") + 1
        )
        if claimed:
            outcome = _execute(job, unobserved)
            beat()  # the sweeps may all have been waiting behind this job
            _finish(job, **outcome)


def run_here(kind: str, parameters: dict[str, Any], reason: str, watcher: Progress) -> Job:
    """Runs a job in this process, for a command."""
    recover_interrupted()
    job = Job(
        kind=kind, parameters=parameters, status=Job.Status.RUNNING, started_at=timezone.now(), attempts=1
    )
    with process_lock(job.lock_name):
        enter(job, Actor.on_command_line(), reason)
        _finish(job, **_execute(job, watcher))
    job.refresh_from_db()
    return job


def recover_interrupted() -> None:
    """Queues a dead worker's jobs again. A command's job fails: its user saw it stop."""
    for job in Job.objects.filter(status=Job.Status.RUNNING):
        with suppress(Busy), process_lock(job.lock_name, wait=False):
            if job.channel == Channel.COMMAND or job.attempts >= MAX_ATTEMPTS:
                _finish(
                    job, Job.Status.FAILED, error="Its process stopped before it had finished. Run it again."
                )
            else:
                Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING).update(status=Job.Status.QUEUED)


def _execute(job: Job, watcher: Progress) -> dict[str, Any]:
    job.refresh_from_db(fields=["report"])
    if job.report:  # an earlier attempt stored the work, and a replay rates whatever it left
        return {"status": Job.Status.SUCCEEDED}
    preview = {"preview": job.is_preview} if job.definition.has_preview else {}
    try:
        with running(job), timezone.override(job.user.time_zone if job.user else "UTC"):
            report = job.definition.run(progress=_SavedProgress(job, watcher), **preview, **job.parameters)
    except StalePreview as stale:
        preview_again(job)
        return {"status": Job.Status.FAILED, "error": str(stale)}
    except Refusal as refusal:
        return {"status": Job.Status.FAILED, "error": str(refusal)}
    except Exception as error:
        # A command prints the cause itself; a worker has only its log.
        level = logging.DEBUG if job.channel == Channel.COMMAND else logging.ERROR
        logger.log(level, "%s failed", job, exc_info=True)
        return {"status": Job.Status.FAILED, "error": f"{type(error).__name__}: {error}"}
    return {"status": Job.Status.SUCCEEDED, "report": asdict(report)}


def _finish(job: Job, status: Job.Status, **outcome: Any) -> None:
    unfinished = Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING)
    finished = unfinished.update(status=status, finished_at=timezone.now(), open_request="", **outcome)
    discard_lock(job.lock_name)
    if finished and status == Job.Status.SUCCEEDED:
        job_succeeded.send(Job)


class _SavedProgress:
    def __init__(self, job: Job, watcher: Progress) -> None:
        self._job, self._watcher = job, watcher
        self._stage, self._saved_at = "", 0.0

    def __call__(self, stage: str, done: int = 0, total: int | None = None) -> None:
        self._watcher(stage, done, total)
        due = stage != self._stage or time.monotonic() - self._saved_at > SECONDS_BETWEEN_SAVES
        # Inside a transaction, nobody else would see the row change.
        if due and not connection.in_atomic_block:
            Job.objects.filter(pk=self._job.pk).update(stage=stage, done=done, total=total)
            self._stage, self._saved_at = stage, time.monotonic()
