from typing import Any, TypeVar

from django.db import models
from django.urls import reverse
from django.utils import timezone

Row = TypeVar("Row", bound=models.Model)


class OfMatchesManager(models.Manager["MatchImport"]):
    def get_queryset(self) -> Any:
        return super().get_queryset().filter(correction=None)


class MatchImport(models.Model):
    """One import. Unless it is live, the matches, players, names and modes that it added are hidden."""

    class State(models.TextChoices):
        STAGED = "staged", "Under way"
        LIVE = "live", "In use"
        WITHDRAWN = "withdrawn", "Undone"

    state = models.CharField(max_length=10, choices=State, default=State.STAGED, db_index=True)
    started_at = models.DateTimeField(default=timezone.now)
    # It has the file's name and the report.
    job = models.ForeignKey("jobs.Job", models.SET_NULL, null=True, related_name="+")
    matches = models.PositiveIntegerField(default=0)
    # A digest of the file's titles. The next such file is read with the same options.
    header = models.CharField(max_length=64, blank=True)
    # A digest of the whole file. The same file again is no second import.
    digest = models.CharField(max_length=64, blank=True, db_default="")
    # An import of ratings is a correction. Its row here only marks the players and names that it added.
    correction = models.OneToOneField(
        "ratings.Correction", models.CASCADE, null=True, related_name="ratings_import"
    )

    objects = OfMatchesManager()
    with_ratings = models.Manager["MatchImport"]()

    def __str__(self) -> str:
        return f"Import #{self.pk}"

    def get_absolute_url(self) -> str:
        return f"{reverse('imports:list')}#import-{self.pk}"


class IsLive(models.Func):
    """Whether a row's `imported_by` is empty or live."""

    # Written out, because building this subquery with the ORM would slow every query of matches or players.
    not_live = "SELECT id FROM ratings_matchimport WHERE state <> 'live'"
    template = f"COALESCE(%(expressions)s, 0) NOT IN ({not_live})"
    output_field = models.BooleanField()

    def as_postgresql(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        """With `NOT IN`, its planner counts the subquery for every lookup, and scans whole tables instead."""
        template = f"COALESCE(%(expressions)s, 0) <> ALL(ARRAY({self.not_live}))"
        return self.as_sql(compiler, connection, template=template, **extra)


class LiveManager(models.Manager[Row]):
    def get_queryset(self) -> Any:
        return super().get_queryset().filter(IsLive("imported_by"))


def imported_by_field() -> Any:
    """Only undoing or discarding an import looks rows up by it, which is too rare to be worth an index."""
    return models.ForeignKey(
        MatchImport, models.DO_NOTHING, null=True, related_name="+", db_constraint=False, db_index=False
    )
