from django.conf import settings
from django.db import models
from django.utils import timezone


class Channel(models.TextChoices):
    PAGE = "page", "Dashboard"
    COMMAND = "command", "Command line"
    API = "api", "A server"
    AUTOMATIC = "automatic", "Automatic"


class AuditEntry(models.Model):
    """Something that staff did. It points at its subject by key, so that it holds no player's name."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    channel = models.CharField(max_length=16, choices=Channel)
    action = models.CharField(max_length=100)
    detail = models.TextField(blank=True)
    # A model's label, not a content type, whose key can differ between a backup and a running site.
    subject_type = models.CharField(max_length=100, blank=True)
    subject_id = models.BigIntegerField(null=True)

    # Filled in by `services.attach_subjects`.
    subject: models.Model | None = None

    def __str__(self) -> str:
        return self.action

    @property
    def who(self) -> str:
        return str(self.user or self.get_channel_display())
