"""Starting jobs."""

import hashlib
import json
import logging
from typing import Any
from uuid import UUID, uuid4, uuid5

from celery import current_app
from django.conf import settings
from django.db import transaction
from django.db.models import Q
from kombu.exceptions import OperationalError

from elefrac_admin.audit.models import Channel
from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.db.locks import write_lock
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.models import Job

logger = logging.getLogger(__name__)


def start_job(
    kind: str,
    actor: Actor,
    parameters: dict[str, Any] | None = None,
    *,
    reason: str = "",
    preview: bool = False,
    token: UUID | None = None,
) -> Job:
    """Queues a job, or returns the one that has this token or is about to do the same."""
    parameters = parameters or {}
    request = _digest(kind, preview, parameters)
    # A form that was sent again with other values is a new request, despite its token.
    token = uuid5(token or uuid4(), request)
    with write_lock("jobs"):
        if existing := Job.objects.filter(Q(token=token) | Q(open_request=request)).first():
            return existing
        job = Job(kind=kind, parameters=parameters, is_preview=preview, token=token, open_request=request)
        enter(job, actor, reason)
        if not settings.EMBEDDED_WORKER:
            transaction.on_commit(lambda: send_to_worker(job))
    return job


def apply_preview(preview: Job, actor: Actor) -> Job:
    """Does for real what a preview showed. A preview is applied once."""
    if not preview.is_preview or preview.status != Job.Status.SUCCEEDED:
        raise Refusal("Only a preview that has succeeded can be applied.")
    basis = {"basis": preview.report["basis"]} if preview.definition.takes_basis else {}
    return start_job(
        preview.kind, actor, preview.parameters | basis, reason=preview.reason, token=preview.token
    )


def preview_again(stale: Job) -> None:
    parameters = {name: value for name, value in stale.parameters.items() if name != "basis"}
    actor = Actor(Channel(stale.channel), stale.user)
    fresh = start_job(stale.kind, actor, parameters, reason=stale.reason, preview=True)
    Job.objects.filter(pk=stale.pk).update(fresh_preview=fresh)


def applied_from(preview: Job) -> Job | None:
    request = _digest(preview.kind, False, preview.parameters)
    return Job.objects.filter(token=uuid5(preview.token, request)).first()


@transaction.atomic
def enter(job: Job, actor: Actor, reason: str) -> None:
    """Puts a new job in the job list and, if staff started it, the audit log."""
    job.user, job.channel, job.reason = actor.user, actor.channel, reason
    job.save()
    if actor.channel != Channel.AUTOMATIC:
        audit(actor, "Started a job", job, " ".join(filter(None, [job.particulars, reason])))


def send_to_worker(job: Job) -> None:
    try:
        current_app.send_task(job.definition.task_name, args=[job.pk], ignore_result=True)
    except OperationalError as error:
        logger.warning("%s stays queued, because the broker cannot be reached: %s", job, error)


def _digest(kind: str, preview: bool, parameters: dict[str, Any]) -> str:
    asked = {name: value for name, value in parameters.items() if name != "basis"}
    return hashlib.sha256(json.dumps([kind, preview, asked], sort_keys=True).encode()).hexdigest()
