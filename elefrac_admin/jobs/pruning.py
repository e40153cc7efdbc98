"""Deletes the records that would otherwise pile up for ever."""

from datetime import timedelta

from axes.models import AccessLog
from django.contrib.sessions.backends.db import SessionStore
from django.db.models import Max, QuerySet
from django.utils import timezone

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.jobs.models import Job

# Longer than an upload is kept, since its jobs say when it may go.
KEPT_FOR = timedelta(days=30)
# A backlog is spread over several sweeps, so that no write waits long.
JOBS_PER_SWEEP = 1000


def prune_jobs() -> None:
    old = Job.objects.filter(finished_at__lt=timezone.now() - KEPT_FOR)
    for keys in _keys_in_use():
        old = old.exclude(pk__in=keys)
    Job.objects.filter(pk__in=list(old.values_list("pk", flat=True)[:JOBS_PER_SWEEP])).delete()


def prune_logins() -> None:
    SessionStore.clear_expired()
    # django-axes notes each login's address and browser. The audit log keeps who logged in, and when.
    AccessLog.objects.filter(attempt_time__lt=timezone.now() - KEPT_FOR).delete()


def _keys_in_use() -> list[QuerySet]:
    """None of these may yield a null, or SQL's NOT IN would match nothing."""
    audited = AuditEntry.objects.filter(subject_type=Job._meta.label_lower, subject_id__isnull=False)
    # Pages show the last backup, the last search for leads, a correction's last preview and the like.
    latest = Job.objects.values("kind", "parameters", "status").annotate(last=Max("pk"))
    links = [field.remote_field for field in Job._meta.get_fields(include_hidden=True) if field.auto_created]
    return [
        audited.values("subject_id"),
        latest.values("last"),
        *(link.model._base_manager.exclude(**{link.name: None}).values(link.name) for link in links if link),
    ]
