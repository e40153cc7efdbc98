from django.db import models
from django.utils import timezone

from matchmaking.models.queues import Pickup


class OutgoingMessage(models.Model):
    """Something to tell the webhook or Discord: see `matchmaking.outbox`.

    One for Discord holds only what it is about. It is put into words as it is sent, so it is never stale.
    """

    class Kind(models.TextChoices):
        NEWS = "news"
        SIGN_UPS = "sign_ups"
        READY_CHECK = "ready_check"
        GAME = "game"
        OFFER = "offer"
        CLAIM = "claim"
        REPLY = "reply"
        ANSWER = "answer"

    # It begins with its service's name, as `discord channel 123` does.
    destination = models.CharField(max_length=60)
    kind = models.CharField(max_length=12, choices=Kind)
    pickup = models.ForeignKey(Pickup, models.PROTECT, null=True, related_name="+")
    # The key of its offer, claim, note or interaction, or the time of its ready check in Unix seconds.
    # A list of sign-ups has 0, until a newer one takes its place.
    subject = models.BigIntegerField(default=0)
    # Only news has a text. It names servers, but no player.
    text = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)
    # It is due while this is above 0. Counting shows whether it changed again while it was being sent.
    changes = models.PositiveIntegerField(default=1, db_index=True)
    # Once it is posted, these are the id that it got and a hash of what it says.
    remote_id = models.CharField(max_length=20, blank=True)
    digest = models.CharField(max_length=64, blank=True)
    posted_at = models.DateTimeField(null=True)
    # This message alone has to wait until then.
    paused_until = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Outgoing message #{self.pk}"


class DeliveryFailure(models.Model):
    """Why the last try for a destination, or a whole service, failed. Any process may try next."""

    destination = models.CharField(max_length=60, unique=True)
    # The address or token is a secret. Its hash is enough to show that it has been changed.
    address_digest = models.CharField(max_length=64)
    at = models.DateTimeField()
    # It is empty if nothing failed, and the service has only asked for a pause.
    cause = models.CharField(max_length=200, blank=True)
    # Whether sending has stopped, because trying again would not help.
    is_final = models.BooleanField(default=False)
    pause_seconds = models.FloatField(default=0)

    def __str__(self) -> str:
        return self.cause
