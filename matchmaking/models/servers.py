from django.db import models
from django.utils import timezone


class ApiKey(models.Model):
    """A game server's key. Only its hash is kept. While one replaces another, two share a name."""

    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    last_characters = models.CharField(max_length=4)
    created_at = models.DateTimeField(default=timezone.now)
    last_used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    # When the key has its whole allowance of calls again, in Unix seconds.
    rested_at = models.FloatField(default=0)

    def __str__(self) -> str:
        return self.name


class AnsweredCall(models.Model):
    """A call that came with a `request_id`, and the answer that any repeat of it gets."""

    digest = models.CharField(max_length=64, unique=True)
    answer = models.JSONField()
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Answered call {self.pk}"


class Announcement(models.Model):
    """Something that has been put in a message for the webhook, and need not be told again."""

    event = models.CharField(max_length=200, unique=True)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.event
