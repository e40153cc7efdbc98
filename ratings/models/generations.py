from functools import cached_property

from django.db import models
from django.utils import timezone

from ratings.core.rules import Rules
from ratings.models.players import Player


class RuleSet(models.Model):
    """Every constant of the rating and of the balancer. A missing one has its published value."""

    name = models.CharField(max_length=100, unique=True)
    model = models.CharField(max_length=20, default="glicko2")
    rating = models.JSONField(default=dict)
    balancing = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    @cached_property
    def rules(self) -> Rules:
        return Rules(**self.rating)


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

    @property
    def rules(self) -> Rules:
        return self.rule_set.rules


class StaleMark(models.Model):
    """A change of facts that a generation has yet to take in: matches from a time on, or one player.

    It is written in the same transaction as the facts, so that no crash can lose the work.
    """

    generation = models.ForeignKey(Generation, models.CASCADE, related_name="stale_marks")
    since = models.DateTimeField(null=True)
    player = models.ForeignKey(Player, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Stale since {self.since}" if self.since else f"Stale player {self.player_id}"
