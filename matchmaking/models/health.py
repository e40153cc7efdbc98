from datetime import date

from django.db import models
from django.utils import timezone

from matchmaking.core.advice import Verdict
from matchmaking.core.makers import MAKER_CHOICES, Maker
from ratings.models import RuleSet


class Analysis(models.Model):
    """The health pages' figures, worked out by a job. It can always be made again."""

    ignores_cutover = models.BooleanField()
    # The live generation and its revision, by value: nothing may depend on a derived row.
    basis = models.JSONField()
    rule_set = models.CharField(max_length=100)
    started_at = models.DateTimeField()
    made_at = models.DateTimeField(default=timezone.now)
    matches = models.PositiveIntegerField()
    warnings = models.JSONField(default=list)
    # It holds `core.advantages.Advantages`, or null if a release made this analysis.
    advantages = models.JSONField(null=True)
    # It holds `backend.findings.Findings`, or null if the site watches no backend.
    backend = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"Analysis #{self.pk}"

    def cells_between(
        self, since: date, until: date, mode: str, maker: str = ""
    ) -> models.QuerySet["HealthCell"]:
        """Whole stretches, and single days at either end. Each match is in one of them."""
        inside = models.Q(stretch_start__gte=since, stretch_end__lte=until)
        covering = (inside & models.Q(is_stretch=True)) | (~inside & models.Q(is_stretch=False))
        cells = self.cells.filter(covering, mode=mode, day__range=(since, until)).order_by("day", "pk")
        return cells.filter(maker=maker) if maker else cells


class HealthCell(models.Model):
    """A `core.health.cells.Cell`. Each table has a column, so that a page reads only those it shows."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="cells")
    day = models.DateField()
    mode = models.CharField(max_length=20, blank=True)
    maker = models.CharField(max_length=10, choices=MAKER_CHOICES, db_default=Maker.UNKNOWN.value)
    stretch_start = models.DateField()
    stretch_end = models.DateField()
    # Whether it holds all of the stretch, or only the one day.
    is_stretch = models.BooleanField()
    matches = models.PositiveIntegerField()
    widest_gap = models.FloatField()
    gaps = models.JSONField()
    drafted = models.JSONField()
    scores = models.JSONField()
    worst = models.JSONField()
    bands = models.JSONField()
    groups = models.JSONField()

    class Meta:
        indexes = [models.Index(fields=["analysis", "mode", "day"], name="health_cells_by_day")]

    def __str__(self) -> str:
        return f"Health of {self.mode or 'all modes'} on {self.day}"


class DriftCell(models.Model):
    """A day's net points by source. With no mode, it holds every mode's and what no match caused."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="drift_cells")
    day = models.DateField()
    mode = models.CharField(max_length=20, blank=True)
    points = models.JSONField()

    def __str__(self) -> str:
        return f"Drift of {self.mode or 'all modes'} on {self.day}"


class Advice(models.Model):
    """The latest answer to whether the rating works. See `core.advice`."""

    made_at = models.DateTimeField(default=timezone.now)
    live = models.ForeignKey(RuleSet, models.CASCADE, related_name="+")
    # The number of rated matches, and of changes to history, when it was given.
    matches = models.PositiveIntegerField()
    revision = models.BigIntegerField()
    verdict = models.CharField(max_length=10, choices=[(verdict.value, verdict.value) for verdict in Verdict])
    summary = models.TextField()
    # Deleting or editing the rules that it advises deletes it too, and it is then given afresh.
    rule_set = models.ForeignKey(RuleSet, models.CASCADE, null=True, related_name="+")
    cautions = models.JSONField(default=list)
    challenges = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Advice #{self.pk}"

    @property
    def is_about_credits(self) -> bool:
        return self.rule_set is not None and self.rule_set.suggestion == RuleSet.Suggestion.CREDITS

    @property
    def is_dismissed(self) -> bool:
        return DismissedAdvice.objects.filter(
            live=self.live_id, is_about_credits=self.is_about_credits
        ).exists()


class DismissedAdvice(models.Model):
    """Under these rules, an admin does not want to hear of credits, or else of another rating."""

    live = models.ForeignKey(RuleSet, models.CASCADE, related_name="+")
    is_about_credits = models.BooleanField()

    def __str__(self) -> str:
        return f"Dismissed advice #{self.pk}"
