from collections.abc import Callable
from datetime import timedelta
from inspect import cleandoc
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from celery import shared_task
from celery.signals import worker_init, worker_ready
from django.dispatch import Signal
from django.utils import timezone

from elefrac_admin.audit.services import Actor
from elefrac_admin.cli import collect_garbage_rarely
from elefrac_admin.db.old_copies import empty_the_log
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.pruning import prune_jobs, prune_logins
from elefrac_admin.jobs.queue import send_to_worker, start_job
from elefrac_admin.jobs.registry import KINDS, JobKind
from elefrac_admin.jobs.reporting import Report
from elefrac_admin.jobs.runner import recover_interrupted, run_queued
from elefrac_admin.jobs.ticks import tick
from elefrac_admin.jobs.vitals import beat
from elefrac_admin.scratch import remove_abandoned_scratch
from elefrac_admin.sent_forms import forget_old_forms
from elefrac_admin.tablefile.uploads import discard_old_uploads

Work = Callable[..., Report]

# When the schedule in the settings starts a night's jobs.
NIGHT_BEGINS = timedelta(minutes=10)

# Sent by every sweep, so that an app can take up work that a crash left undone.
sweeping = Signal()


def job(title: str, **options: Any) -> Callable[[Work], Work]:
    """Makes a function a `JobKind`, with a Celery task of its own. Staff read its docstring."""

    def register(work: Work) -> Work:
        kind = JobKind(work.__name__, title, cleandoc(work.__doc__ or ""), work, **options)
        KINDS[kind.name] = kind
        shared_task(name=kind.task_name)(run_queued)
        return work

    return register


@shared_task(name="jobs.start_nightly")
def start_nightly() -> None:
    """Starts the nightly jobs once a day, however many schedulers ask."""
    token = uuid5(NAMESPACE_OID, f"nightly {(timezone.now() - NIGHT_BEGINS).date()}")
    for kind in KINDS.values():
        if kind.nightly:
            start_job(kind.name, Actor.automatic(), reason="The nightly schedule", token=token)


@shared_task(name="jobs.sweep")
def sweep() -> None:
    """Makes up for dead workers and lost messages. A job that is sent twice still runs once."""
    beat()
    recover_interrupted()
    for queued in Job.objects.filter(status=Job.Status.QUEUED).order_by("pk"):
        send_to_worker(queued)
    start_nightly()  # in case the site was down at the scheduled time
    sweeping.send_robust(Job)
    tick()  # for a site that another server than `serve` runs
    discard_old_uploads()
    forget_old_forms()
    remove_abandoned_scratch()
    prune_jobs()
    prune_logins()
    empty_the_log(tries=1)  # in case a reader kept an erasure from doing so


@worker_init.connect
def tune_worker(**kwargs: Any) -> None:
    collect_garbage_rarely()


@worker_ready.connect
def sweep_at_start(**kwargs: Any) -> None:
    sweep.delay()
