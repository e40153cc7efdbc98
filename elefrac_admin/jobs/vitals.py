"""Whether background work is getting done, for the notice on every page.

The heartbeat is the sweep itself, so it stops if the scheduler, the broker or the last worker does. A worker
that is too busy to sweep shows that it is alive by holding its job's lock.
"""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone
from more_itertools import first

from elefrac_admin.audit.models import Channel
from elefrac_admin.clock import is_recent
from elefrac_admin.db.locks import is_held
from elefrac_admin.db.prepared import prepared
from elefrac_admin.jobs.models import Heartbeat, Job
from elefrac_admin.jobs.registry import KINDS, JobKind

# Two sweeps in a row have been missed.
SILENT_AFTER = timedelta(seconds=150)
OVERDUE_AFTER = timedelta(hours=26)


class Silence(NamedTuple):
    """`since` is `None` if no worker has ever run."""

    since: datetime | None


def beat() -> None:
    if not Heartbeat.objects.update(at=timezone.now()):
        Heartbeat.objects.get_or_create(pk=1, defaults={"at": timezone.now()})


def worker_silence() -> Silence | None:
    last = first(_heartbeats(), None)
    if last and is_recent(last, SILENT_AFTER):
        return None
    running = Job.objects.filter(status=Job.Status.RUNNING).only("token")
    # On SQLite, a command's long write keeps a live worker from recording its heartbeat.
    if connection.vendor != "sqlite":
        running = running.exclude(channel=Channel.COMMAND)
    return None if any(is_held(job.lock_name) for job in running) else Silence(last)


def overdue_kinds() -> list[JobKind]:
    """The nightly jobs that have gone more than a day without succeeding, on a site as old as that."""
    since = timezone.now() - OVERDUE_AFTER
    done = _kinds_that_succeeded(since)
    missing = [kind for kind in KINDS.values() if kind.nightly and kind.name not in done]
    return missing if missing and Job.objects.filter(created_at__lt=since).exists() else []


@prepared
def _heartbeats() -> QuerySet[Heartbeat, datetime]:
    return Heartbeat.objects.values_list("at", flat=True)


@prepared
def _kinds_that_succeeded(since: datetime) -> QuerySet[Job, str]:
    succeeded = Job.objects.filter(created_at__gte=since, status=Job.Status.SUCCEEDED)
    return succeeded.values_list("kind", flat=True).distinct()
