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


class WebhookMessage(models.Model):
    """A message that the webhook has not taken yet. It names servers, but no player."""

    text = models.TextField()
    at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Webhook message of {self.at}"


class WebhookFailure(models.Model):
    """One row, for as long as the last try has failed. It is stored, since any worker may sweep next."""

    # The address is a secret. Its hash is enough to show that it has been changed.
    address_digest = models.CharField(max_length=64)
    at = models.DateTimeField()
    cause = models.CharField(max_length=200)
    # Whether the webhook has stopped, because trying again would not help.
    is_final = models.BooleanField(default=False)
    # How long it asked to be left alone.
    pause_seconds = models.FloatField(default=0)

    def __str__(self) -> str:
        return self.cause
