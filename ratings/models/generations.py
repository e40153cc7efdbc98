import hashlib
import json
from datetime import datetime
from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone

from elefrac_admin.db.prepared import prepared
from elefrac_admin.previews import basis_of
from ratings.core.catalogue import MODELS, AnyRules, model_of
from ratings.core.credits import NO_CREDITS, Credits
from ratings.core.model import RatingModel
from ratings.core.records import TEAM_MODES
from ratings.models.modes import rated_modes
from ratings.models.players import Player


class RuleSet(models.Model):
    """Every constant of the rating and of the balancer. A missing one has its model's default."""

    class Model(models.TextChoices):
        GLICKO2 = "glicko2", "Glicko-2"
        TEAM_SKILL = "team_skill", "Team skill"

    class Suggestion(models.TextChoices):
        CREDITS = "credits"
        FITTED = "fitted"

    name = models.CharField(max_length=100, unique=True)
    model = models.CharField(max_length=20, choices=Model, default=Model.GLICKO2)
    rating = models.JSONField(default=dict)
    balancing = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)
    # It ships with the product, or ratings and decision records have been made under it.
    frozen = models.BooleanField(default=False)
    went_live_at = models.DateTimeField(null=True)
    # An admin went back from it, so going back again leads to the rules before it, and not to it.
    was_undone = models.BooleanField(default=False, db_default=False)
    # The site made this draft, and keeps it up to date until somebody edits it.
    suggestion = models.CharField(max_length=10, blank=True, db_default="", choices=Suggestion)
    # It is false for rules that were live in a release whose stored win chances had no credit in them.
    credits_move_chance = models.BooleanField(default=True, db_default=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("lab:rule-set", args=[self.pk])

    @cached_property
    def rules(self) -> AnyRules:
        return MODELS[self.model].rules_class(**self.rating)

    @property
    def rating_model(self) -> RatingModel:
        return model_of(self.rules)

    @property
    def credits(self) -> Credits:
        """Gives the credits that enter its win chances."""
        if self.rating_model.values_parties or not self.credits_move_chance:
            return NO_CREDITS
        return Credits(**{name: self.balancing[name] for name in Credits._fields if name in self.balancing})

    @property
    def prices_head_count(self) -> bool:
        """Says whether its win chances know that a side is short."""
        return self.rating_model.values_parties or bool(self.credits.short_side_credit)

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
    # Counts the changes of facts, so that stored figures can tell that they are behind.
    revision = models.BigIntegerField(default=0)
    # Counts those of them that were more than a new latest result.
    rewrites = models.BigIntegerField(default=0)
    # Counts the times that a player's id has gone, by an erasure or an undone import.
    departures = models.BigIntegerField(default=0, db_default=0)
    # The snapshots and tallies of earlier days are up to date.
    summarised_until = models.DateField(null=True)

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
        (live,) = _live_generations()
        return live

    @classmethod
    def note_a_change(cls, *, rewrite: bool = False) -> None:
        counts = {"revision": models.F("revision") + 1, "rewrites": models.F("rewrites") + int(rewrite)}
        cls.objects.filter(state=cls.State.LIVE).update(**counts)

    @classmethod
    def note_a_departure(cls) -> None:
        cls.objects.filter(state=cls.State.LIVE).update(departures=models.F("departures") + 1)

    @property
    def rules(self) -> AnyRules:
        return self.rule_set.rules

    @property
    def model(self) -> RatingModel:
        return self.rule_set.rating_model

    @property
    def credits(self) -> Credits:
        return self.rule_set.credits

    @property
    def pools(self) -> list[str]:
        return self.model.pools(rated_modes() if self.model.rates_per_mode else TEAM_MODES)

    @property
    def basis(self) -> str:
        """The rules and cutover, which every preview of ratings rests on."""
        return basis_of(self.rule_set_id, self.cutover and self.cutover.timestamp())

    @property
    def rated_from(self) -> datetime | None:
        """The cutover, if these rules heed it."""
        return self.model.rated_from(self.cutover)


class StaleMark(models.Model):
    """A change of facts that a generation has yet to follow: its earliest time, a player or a match.

    It is written in the same transaction as the facts, so that no crash can lose the work.
    """

    generation = models.ForeignKey(Generation, models.CASCADE, related_name="stale_marks")
    since = models.DateTimeField(null=True)
    player = models.ForeignKey(Player, models.CASCADE, null=True, related_name="+", db_constraint=False)
    # By value, since the match may have been removed.
    match_key = models.BigIntegerField(null=True)

    def __str__(self) -> str:
        return f"Stale mark #{self.pk}"


@prepared
def _live_generations() -> models.QuerySet[Generation]:
    return Generation.objects.select_related("rule_set").filter(state=Generation.State.LIVE)
