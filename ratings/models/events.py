"""The facts behind event points. The points themselves are never stored."""

from decimal import Decimal
from fractions import Fraction

from django.db import models
from django.urls import reverse
from django.utils import timezone

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from ratings.core.event_calendar import Span
from ratings.core.event_points import EventRules
from ratings.models.players import Player

USUAL_ROUNDING_STEP = Decimal(float(EventRules().rounding_step))


class EventQuerySet(models.QuerySet["Event"]):
    def counting(self) -> "EventQuerySet":
        return self.filter(deleted=False)


class Event(models.Model):
    name = models.CharField(max_length=MAX_TEXT_LENGTH)
    # The name's `name_key`.
    key = models.TextField()
    date = models.DateField(db_index=True)
    # Null where the results are the whole field.
    players = models.PositiveIntegerField(null=True)
    deleted = models.BooleanField(default=False)

    objects = EventQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["date", "key"], condition=models.Q(deleted=False), name="one_event_per_name_and_date"
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("events:event", args=[self.pk])


class EventResult(models.Model):
    event = models.ForeignKey(Event, models.CASCADE, related_name="results", db_index=False)
    # As reported. Merges are followed when results are read.
    account = models.ForeignKey(Player, models.PROTECT, related_name="event_results")
    faction = models.CharField(max_length=MAX_TEXT_LENGTH)
    wins = models.PositiveSmallIntegerField()
    draws = models.PositiveSmallIntegerField()
    losses = models.PositiveSmallIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["event", "account"], name="one_result_per_event")]

    def __str__(self) -> str:
        return f"{self.wins}–{self.draws}–{self.losses} with {self.faction}"


class EventVersion(models.Model):
    """What an event was until it was changed."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="versions")
    replaced_at = models.DateTimeField(default=timezone.now)
    name = models.CharField(max_length=MAX_TEXT_LENGTH)
    date = models.DateField()
    players = models.PositiveIntegerField(null=True)
    # Rows of `events.storage.StoredResult`, which name players by key.
    results = models.JSONField()

    def __str__(self) -> str:
        return self.name


class Season(models.Model):
    """Stored once an admin edits or locks it. Until then, `Calendar` supplies half-years."""

    name = models.CharField(max_length=MAX_TEXT_LENGTH, unique=True)
    first_day = models.DateField()
    last_day = models.DateField()
    rounding_step = models.DecimalField(max_digits=3, decimal_places=2, default=USUAL_ROUNDING_STEP)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"{reverse('events:season-table')}?on={self.first_day}"

    @property
    def span(self) -> Span:
        return Span(self.first_day, self.last_day)

    @property
    def rules(self) -> EventRules:
        return EventRules(rounding_step=Fraction(self.rounding_step))


class Period(models.Model):
    """A period runs from one balance patch to the next. A season's periods cover it exactly."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="periods")
    first_day = models.DateField()
    last_day = models.DateField()
    locked_at = models.DateTimeField(null=True)
    # While locked: each faction's name, with its wins, draws and losses at that moment.
    frozen = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"{self.first_day} to {self.last_day}"

    def get_absolute_url(self) -> str:
        return f"{reverse('events:factions')}?on={self.first_day}"

    @property
    def span(self) -> Span:
        return Span(self.first_day, self.last_day)
