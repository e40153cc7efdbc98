from django.db import models
from django.utils import timezone


class Analysis(models.Model):
    """The health pages' figures, worked out by a job. It can always be made again."""

    ignores_cutover = models.BooleanField()
    # The live generation and its revision, by value: nothing may depend on a derived row.
    basis = models.JSONField()
    rule_set = models.CharField(max_length=100)
    started_at = models.DateTimeField()
    made_at = models.DateTimeField(default=timezone.now)
    matches = models.PositiveIntegerField()
    drift_flows = models.JSONField()
    warnings = models.JSONField()

    def __str__(self) -> str:
        return f"Analysis #{self.pk}"


class AnalysedMatch(models.Model):
    """The fields are those of `core.backtest.Trial`, and the side that each group was on."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="rows")
    match_key = models.BigIntegerField()
    played_at = models.DateTimeField()
    mode = models.CharField(max_length=20)
    players = models.PositiveSmallIntegerField()
    gap_played = models.FloatField()
    gap_balanced = models.FloatField()
    worse = models.BooleanField()
    mean_lead = models.FloatField()
    chance = models.FloatField()
    winner = models.PositiveSmallIntegerField()
    gap_drafted = models.FloatField(null=True)
    groups = models.JSONField()

    def __str__(self) -> str:
        return f"Analysis of match {self.match_key}"
