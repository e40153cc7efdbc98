"""A job that is killed after storing its work must not do it again, and then report that it found nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict

from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.reporting import Report

_running: ContextVar[int | None] = ContextVar("running_job", default=None)


@contextmanager
def running(job: Job) -> Iterator[None]:
    earlier = _running.set(job.pk)
    try:
        yield
    finally:
        _running.reset(earlier)


def record_outcome(report: Report) -> Report:
    """Call it in the transaction that stores the work. A later attempt then only gives this report."""
    if key := _running.get():
        Job.objects.filter(pk=key).update(report=asdict(report))
    return report
