from datetime import timedelta
from functools import cached_property

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from elefrac_admin.db.fields import ExternalIdField
from matchmaking.core.tier_draft import Draft
from matchmaking.models.lobbies import Lobby
from ratings.models import HasMode, Player


class Splitter(models.TextChoices):
    BALANCER = "balancer", "The rating's balancer"
    TIER_DRAFT = "tier_draft", "The tier draft"


class Queue(HasMode):
    """A lasting place to sign up. Each filling of it is a `Pickup`."""

    name = ExternalIdField(unique=True)
    side_size = models.PositiveSmallIntegerField()
    split = models.CharField(max_length=10, choices=Splitter, default=Splitter.BALANCER)
    # Otherwise someone has to roll it, and it has no ready check and no expiry.
    starts_when_full = models.BooleanField(default=True)
    # With 0, there is no ready check.
    ready_minutes = models.PositiveSmallIntegerField(default=3)
    sign_up_minutes = models.PositiveIntegerField(default=120)
    maps = models.JSONField(default=list)
    # The Discord channel in which people sign up for it.
    channel_id = models.CharField(max_length=20, blank=True)
    is_closed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("queues:queue", args=[self.pk])

    @property
    def seats(self) -> int:
        return 2 * self.side_size

    @property
    def sign_ups_last(self) -> timedelta:
        return timedelta(minutes=self.sign_up_minutes)


class Pickup(HasMode):
    """One filling of a queue. Once it has a lobby, only its game says who plays and how it stands.

    It keeps the mode, size and split that its queue had while it was open.
    """

    class State(models.TextChoices):
        OPEN = "open"
        ROLLED = "rolled"
        CLEARED = "cleared"

    queue = models.ForeignKey(Queue, models.PROTECT, related_name="pickups")
    side_size = models.PositiveSmallIntegerField()
    split = models.CharField(max_length=10, choices=Splitter)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN, db_index=True)
    opened_at = models.DateTimeField(default=timezone.now, db_index=True)
    # These two are set while a ready check runs.
    filled_at = models.DateTimeField(null=True)
    ready_by = models.DateTimeField(null=True)
    # The first release rolled pickups without making lobbies.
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

    @property
    def check_began_at(self) -> int | None:
        """It is in Unix seconds, and tells one ready check of a pickup from the next."""
        return int(self.filled_at.timestamp()) if self.filled_at else None


class SignUp(models.Model):
    """Keys run in the order of coming. Those past a pickup's seats wait for the next place."""

    pickup = models.ForeignKey(Pickup, models.CASCADE, related_name="sign_ups", db_index=False)
    player = models.ForeignKey(Player, models.PROTECT, related_name="+")
    # When they signed up, or last said that they are still there.
    seen_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pickup", "player"], name="one_sign_up_each")]

    def __str__(self) -> str:
        return f"Sign-up {self.pk}"


class MissedCheck(models.Model):
    """A player did not answer a ready check in time, and lost their place."""

    pickup = models.ForeignKey(Pickup, models.PROTECT, related_name="missed_checks")
    player = models.ForeignKey(Player, models.PROTECT, related_name="+")
    at = models.DateTimeField()

    def __str__(self) -> str:
        return f"A missed ready check of {self.pickup}"


class Offer(models.Model):
    """Someone has offered to take a player's place in a game."""

    lobby = models.ForeignKey(Lobby, models.PROTECT, related_name="+")
    going = models.ForeignKey(Player, models.PROTECT, related_name="+")
    coming = models.ForeignKey(Player, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    is_accepted = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"An offer in {self.lobby}"


class Ban(models.Model):
    """A player cannot sign up for any queue until then. Lifting it brings that time forward."""

    player = models.ForeignKey(Player, models.PROTECT, related_name="+")
    until = models.DateTimeField()
    reason = models.TextField()
    at = models.DateTimeField(default=timezone.now)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Ban #{self.pk}"


class PickupDraft(models.Model):
    """How a roll or a reroll went. It names players by key, and is never rewritten.

    One that the balancer made has no picks, because its lobby holds that record.
    """

    class WhyNoDraft(models.TextChoices):
        FEW_TIERS = "few_tiers", "under half of the players have a tier"
        NOT_SOLOS = "not_solos", "a draft needs an even number of players, and no party"
        KEPT_APART = "kept_apart", "no draft parted the players who are kept apart"

    pickup = models.ForeignKey(Pickup, models.PROTECT, related_name="drafts", db_index=False)
    number = models.PositiveIntegerField()
    seed = models.BigIntegerField()
    record = models.JSONField()
    # Why the balancer stood in for a tier draft, if it did.
    why_no_draft = models.CharField(max_length=10, blank=True, db_default="", choices=WhyNoDraft)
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


class Trustee(models.Model):
    """A player who may reroll and clear pickups."""

    player = models.OneToOneField(Player, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return str(self.player)
