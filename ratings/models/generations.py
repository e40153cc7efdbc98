import hashlib
import json
from datetime import datetime
from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone

from ratings.core.rating_models import AnyRules, rated_from
from ratings.core.rules import Rules
from ratings.core.team_skill import TeamSkillRules
from ratings.models.players import Player


class RuleSet(models.Model):
    """Every constant of the rating and of the balancer. A missing one has its model's default."""

    class Model(models.TextChoices):
        GLICKO2 = "glicko2", "Glicko-2"
        TEAM_SKILL = "team_skill", "Team skill"

    name = models.CharField(max_length=100, unique=True)
    model = models.CharField(max_length=20, choices=Model, default=Model.GLICKO2)
    rating = models.JSONField(default=dict)
    balancing = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)
    # It ships with the product, or ratings and decision records have been made under it.
    frozen = models.BooleanField(default=False)
    went_live_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("lab:rule-set", args=[self.pk])

    @cached_property
    def rules(self) -> AnyRules:
        return TeamSkillRules(**self.rating) if self.is_team_skill else Rules(**self.rating)

    @property
    def is_team_skill(self) -> bool:
        return self.model == self.Model.TEAM_SKILL

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps([self.rating, self.balancing], sort_keys=True).encode()).hexdigest()


class Generation(models.Model):
    """One complete set of derived rows. A recalculation builds a new one beside the live one."""

    class State(models.TextChoices):
        BUILDING = "building"
        LIVE = "live"
        RETIRED = "retired"

    rule_set = models.ForeignKey(RuleSet, models.PROTECT, related_name="+")
    cutover = models.DateTimeField(null=True)
    state = models.CharField(max_length=10, choices=State, default=State.BUILDING)
    # Counts the changes of facts, so that a preview can tell that it is out of date.
    revision = models.BigIntegerField(default=0)
    snapshots_stale_from = models.DateField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["state"], condition=models.Q(state="live"), name="one_live_generation"
            )
        ]

    def __str__(self) -> str:
        return f"Generation {self.pk}"

    @classmethod
    def live(cls) -> "Generation":
        return cls.objects.select_related("rule_set").get(state=cls.State.LIVE)

    @classmethod
    def note_a_change(cls) -> None:
        cls.objects.filter(state=cls.State.LIVE).update(revision=models.F("revision") + 1)

    @property
    def rules(self) -> AnyRules:
        return self.rule_set.rules

    @property
    def rated_from(self) -> datetime | None:
        """The cutover, if these rules heed it."""
        return rated_from(self.cutover, self.rules)


class StaleMark(models.Model):
    """A change of facts that a generation has yet to take in: matches from a time on, or one player.

    It is written in the same transaction as the facts, so that no crash can lose the work.
    """

    generation = models.ForeignKey(Generation, models.CASCADE, related_name="stale_marks")
    since = models.DateTimeField(null=True)
    player = models.ForeignKey(Player, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Stale since {self.since}" if self.since else f"Stale player {self.player_id}"
