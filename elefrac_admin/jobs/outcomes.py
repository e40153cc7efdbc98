"""A job that is killed after storing its work must not do it again, and then report that it found nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict

from elefrac_admin.audit.models import Channel
from elefrac_admin.audit.services import Actor
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.reporting import Report

_running: ContextVar[Job | None] = ContextVar("running_job", default=None)


@contextmanager
def running(job: Job) -> Iterator[None]:
    earlier = _running.set(job)
    try:
        yield
    finally:
        _running.reset(earlier)


def running_job() -> Job | None:
    return _running.get()


def running_actor() -> Actor:
    """Returns whoever started the job under way."""
    job = _running.get()
    return Actor(Channel(job.channel), job.user) if job else Actor.on_command_line()


def record_outcome(report: Report) -> Report:
    """Call it in the transaction that stores the work. A later attempt then only gives this report."""
    if job := _running.get():
        Job.objects.filter(pk=job.pk).update(report=asdict(report))
    return report
