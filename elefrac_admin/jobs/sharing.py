"""Spreads the parts of one job over the workers that are free.

The job offers each part to the other workers, and then works through them itself. A part belongs to whoever
holds its lock, so the job never waits for a part that nobody has begun, and redoes one whose helper died.
With a single worker, it simply does them all.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from uuid import UUID, uuid4

from celery import current_app
from django.conf import settings
from django.db import Error
from kombu.exceptions import OperationalError

from elefrac_admin.db.locks import Busy, discard_lock, is_held, process_lock
from elefrac_admin.jobs.models import JobPart

logger = logging.getLogger(__name__)

HELP_TASK = "jobs.help_with_part"
# It takes and returns what JSON can hold, and writes nothing.
PartWork = Callable[..., dict[str, Any]]

_SHAREABLE: dict[str, PartWork] = {}


def shareable(work: PartWork) -> PartWork:
    _SHAREABLE[work.__name__] = work
    return work


@contextmanager
def offered(work: PartWork, arguments: Sequence[dict[str, Any]]) -> Iterator[list[JobPart]]:
    """A part for each set of arguments. The first is kept back, for the job itself to begin with."""
    batch = uuid4()
    parts = [JobPart(batch=batch, work=work.__name__, arguments=given) for given in arguments]
    if settings.EMBEDDED_WORKER:
        yield parts
        return
    with process_lock(_batch_lock(batch)):
        try:
            _offer(JobPart.objects.bulk_create(parts[1:]))
            yield parts
        finally:
            with suppress(Error):  # the sweep will see to them
                _discard(batch)


def results_of(parts: Sequence[JobPart], here: PartWork) -> list[dict[str, Any]]:
    """In order. `here` does a part in this process, where it can use what the job has already read."""
    results: dict[int, dict[str, Any]] = {}
    for wait in (False, True):
        for position, part in enumerate(parts):
            if position not in results:
                with suppress(Busy):
                    results[position] = _complete(part, here, wait) if part.pk else here(**part.arguments)
    return [results[position] for position in range(len(parts))]


def help_with_part(part_id: int) -> None:
    if part := JobPart.objects.filter(pk=part_id, result__isnull=True).first():
        with suppress(Busy, JobPart.DoesNotExist):
            _complete(part, _SHAREABLE[part.work], wait=False)


def discard_abandoned_parts() -> None:
    for batch in set(JobPart.objects.values_list("batch", flat=True)):
        if not is_held(_batch_lock(batch)):
            _discard(batch)


def _offer(parts: Sequence[JobPart]) -> None:
    try:
        for part in parts:
            current_app.send_task(HELP_TASK, args=[part.pk], ignore_result=True)
    except OperationalError as error:
        logger.warning("A job goes on without help, because the broker cannot be reached: %s", error)


def _complete(part: JobPart, work: PartWork, wait: bool) -> dict[str, Any]:
    stored = JobPart.objects.filter(pk=part.pk)
    with process_lock(part.lock_name, wait=wait):
        if (result := stored.values_list("result", flat=True).get()) is None:
            result = work(**part.arguments)
            stored.update(result=result)
    return result


def _discard(batch: UUID) -> None:
    parts = JobPart.objects.filter(batch=batch)
    locks = [part.lock_name for part in parts.only("batch")]
    parts.delete()
    for name in (*locks, _batch_lock(batch)):
        discard_lock(name)


def _batch_lock(batch: UUID) -> str:
    return f"parts-{batch}"
