from functools import cached_property

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from elefrac_admin.db.fields import ExternalIdField
from matchmaking.core.tier_draft import Draft
from matchmaking.models.lobbies import Lobby
from ratings.core.records import MAX_MODE_KEY, Mode
from ratings.models import HasMode, Player


class Pickup(HasMode):
    """One game's sign-up. A queue's latest pickup is its current one."""

    class State(models.TextChoices):
        OPEN = "open"
        ROLLED = "rolled"
        CLEARED = "cleared"

    class Splitter(models.TextChoices):
        TIER_DRAFT = "tier_draft", "The tier draft"
        BALANCER = "balancer", "The rating's balancer"

    queue = ExternalIdField(db_index=True)
    side_size = models.PositiveSmallIntegerField()
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    opened_at = models.DateTimeField(default=timezone.now)
    # A queue's next pickup takes over these two, like its size.
    mode = models.CharField(max_length=MAX_MODE_KEY, default=Mode.DOMINION.value)
    split = models.CharField(max_length=10, choices=Splitter, default=Splitter.TIER_DRAFT)
    lobby = models.OneToOneField(Lobby, models.PROTECT, null=True, related_name="pickup")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["queue"], condition=models.Q(state="open"), name="one_open_pickup"
            )
        ]

    def __str__(self) -> str:
        return f"Pickup #{self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("queues:pickup", args=[self.pk])

    @property
    def seats(self) -> int:
        return 2 * self.side_size


class SignUp(models.Model):
    pickup = models.ForeignKey(Pickup, models.CASCADE, related_name="sign_ups", db_index=False)
    player = models.ForeignKey(Player, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pickup", "player"], name="one_sign_up_each")]

    def __str__(self) -> str:
        return f"Sign-up {self.pk}"


class PickupDraft(models.Model):
    """A draft names players by key, and is never rewritten. A reroll is the next number.

    One that the balancer made has no picks, because its lobby holds that record.
    """

    pickup = models.ForeignKey(Pickup, models.PROTECT, related_name="drafts", db_index=False)
    number = models.PositiveIntegerField()
    seed = models.BigIntegerField()
    record = models.JSONField()
    rolled_at = models.DateTimeField(default=timezone.now)
    player = models.ForeignKey(Player, models.PROTECT, null=True, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["pickup_id", "number"]
        constraints = [models.UniqueConstraint(fields=["pickup", "number"], name="one_draft_per_roll")]

    def __str__(self) -> str:
        return f"Draft {self.number}"

    @cached_property
    def draft(self) -> Draft:
        return Draft.from_json(self.record)


class PickupRequest(models.Model):
    """A call that came with a `request_id`, and its answer, which names players by key."""

    digest = models.CharField(max_length=64, unique=True)
    answer = models.JSONField()
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Pickup request {self.pk}"


class Trustee(models.Model):
    """A player who may reroll and clear pickups."""

    player = models.OneToOneField(Player, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return str(self.player)
