from datetime import timedelta
from functools import cached_property
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from elefrac_admin.audit.models import Channel
from elefrac_admin.clock import is_recent
from elefrac_admin.jobs.registry import KINDS, JobKind


class Job(models.Model):
    """One run of background work. The row is the queue: a broker only says when to look at it."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        SUCCEEDED = "succeeded"
        FAILED = "failed"

    kind = models.CharField(max_length=50)
    parameters = models.JSONField(default=dict)
    is_preview = models.BooleanField(default=False)
    # The same request made again carries the same token, and finds this job.
    token = models.UUIDField(default=uuid4, unique=True)
    # Set while an equal request should join this job instead of starting another.
    open_request = models.CharField(max_length=64, blank=True)

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    channel = models.CharField(max_length=16, choices=Channel)
    reason = models.TextField(blank=True)

    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    stage = models.CharField(max_length=100, blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(null=True)

    report = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    # Set if it did nothing, because the preview that it came from was stale.
    fresh_preview = models.ForeignKey("self", models.SET_NULL, null=True, related_name="stale_jobs")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["open_request"], condition=~models.Q(open_request=""), name="one_job_per_request"
            )
        ]

    def __str__(self) -> str:
        return f"{self.title} #{self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("jobs:job", args=[self.pk])

    @property
    def definition(self) -> JobKind:
        return KINDS[self.kind]

    @property
    def title(self) -> str:
        return f"{self.definition.title} (preview)" if self.is_preview else self.definition.title

    @property
    def who(self) -> str:
        return str(self.user or self.get_channel_display())

    @property
    def particulars(self) -> str:
        return self.definition.describe(**self.parameters) if self.definition.describe else ""

    @cached_property
    def why_outdated(self) -> str:
        check = self.definition.why_outdated
        return check(self.report["details"]) if check and self.report else ""

    @property
    def outcome(self) -> str:
        return self.error.partition("\n")[0] or self.report.get("summary", "")

    @property
    def is_finished(self) -> bool:
        return self.status in (self.Status.SUCCEEDED, self.Status.FAILED)

    @property
    def is_stuck(self) -> bool:
        return self.status == self.Status.QUEUED and not is_recent(self.created_at, timedelta(seconds=20))

    @property
    def seconds(self) -> float | None:
        if self.started_at and self.finished_at:
            return (self.finished_at - self.started_at).total_seconds()
        return None

    @property
    def lock_name(self) -> str:
        """Held for as long as the job runs, so a free lock means that its process has died."""
        return f"job-{self.token}"


class Heartbeat(models.Model):
    """One row: when a worker last swept or finished a job."""

    at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Heartbeat at {self.at}"
