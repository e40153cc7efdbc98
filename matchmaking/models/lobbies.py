from functools import cached_property
from typing import Any

from django.db import models
from django.urls import reverse

from elefrac_admin.db.fields import ExternalIdField
from matchmaking.core.decisions import Decision
from matchmaking.models.servers import ApiKey
from ratings.models import HasMode, Player, RuleSet


class Lobby(HasMode):
    """Players who were about to play. Its match, once reported, has the same `external_id`."""

    external_id = ExternalIdField(unique=True)
    formed_at = models.DateTimeField(db_index=True)
    server = models.ForeignKey(ApiKey, models.PROTECT, null=True, related_name="+")
    unbalanced_because = models.CharField(max_length=100, blank=True)
    # An admin has stopped expecting its result. One that comes after all is still filed.
    written_off = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.external_id

    def get_absolute_url(self) -> str:
        return reverse("inbox:lobby", args=[self.pk])


class Party(models.Model):
    """Players who queued together, or a solo."""

    lobby = models.ForeignKey(Lobby, models.CASCADE, related_name="parties", db_index=False)
    position = models.PositiveSmallIntegerField()
    members = models.ManyToManyField(Player, related_name="parties")
    # The side it was sent to; null in a lobby that was not balanced.
    team = models.PositiveSmallIntegerField(null=True)
    joined_late = models.BooleanField(default=False)

    class Meta:
        ordering = ["lobby_id", "position"]
        constraints = [models.UniqueConstraint(fields=["lobby", "position"], name="one_party_per_position")]

    def __str__(self) -> str:
        return f"Party {self.position}"


class BalanceDecision(models.Model):
    """What the balancer saw and chose. It names players by key, and is never rewritten."""

    lobby = models.OneToOneField(Lobby, models.PROTECT, related_name="decision")
    rule_set = models.ForeignKey(RuleSet, models.PROTECT, related_name="+")
    balancer = models.CharField(max_length=30, default="closest_split")
    record = models.JSONField()

    def __str__(self) -> str:
        return f"Decision {self.pk}"

    def save(self, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("A decision record is never rewritten.")
        super().save(**kwargs)

    @cached_property
    def decision(self) -> Decision:
        return Decision.from_json(self.record)
