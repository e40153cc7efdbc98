from collections.abc import Callable
from inspect import cleandoc
from typing import Any

from celery import shared_task
from celery.signals import worker_ready
from django.dispatch import Signal

from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.queue import send_to_worker
from elefrac_admin.jobs.registry import KINDS, JobKind
from elefrac_admin.jobs.reporting import Report
from elefrac_admin.jobs.runner import recover_interrupted, run_queued

Work = Callable[..., Report]

# Sent by every sweep, so that an app can start work that a crash or a night's downtime left undone.
sweeping = Signal()


def job(
    title: str,
    *,
    form: type[JobForm] | None = None,
    has_preview: bool = False,
    details_template: str = "",
    runs_again: bool = False,
) -> Callable[[Work], Work]:
    """Makes a function a kind of job, with a Celery task of its own. Staff read its docstring."""

    def register(work: Work) -> Work:
        description = cleandoc(work.__doc__ or "")
        kind = JobKind(
            work.__name__, title, description, work, form, has_preview, details_template, runs_again
        )
        KINDS[kind.name] = kind
        shared_task(name=kind.task_name)(run_queued)
        return work

    return register


@shared_task(name="jobs.sweep")
def sweep() -> None:
    """Makes up for dead workers and lost messages. A job that is sent twice still runs once."""
    recover_interrupted()
    for queued in Job.objects.filter(status=Job.Status.QUEUED).order_by("pk"):
        send_to_worker(queued)
    sweeping.send(Job)


@worker_ready.connect
def sweep_at_start(**kwargs: Any) -> None:
    sweep.delay()
