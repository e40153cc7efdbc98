from typing import Any, TypeVar

from django.db import models
from django.utils import timezone

Row = TypeVar("Row", bound=models.Model)


class MatchImport(models.Model):
    """One import of matches. While it is staged, the matches and players that it adds are hidden."""

    class State(models.TextChoices):
        STAGED = "staged"
        LIVE = "live"

    state = models.CharField(max_length=10, choices=State, default=State.STAGED, db_index=True)
    started_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Import #{self.pk}"


class IsLive(models.Func):
    """Whether a row's `imported_by` is anything but the staged import, of which there is at most one."""

    # Written out, because building this subquery with the ORM would slow every query of matches or players.
    template = (
        "COALESCE(%(expressions)s, 0) <> "
        "(SELECT COALESCE(MAX(id), -1) FROM ratings_matchimport WHERE state = 'staged')"
    )
    output_field = models.BooleanField()


class LiveManager(models.Manager[Row]):
    def get_queryset(self) -> Any:
        return super().get_queryset().filter(IsLive("imported_by"))


def imported_by_field() -> Any:
    """Only discarding an import looks rows up by it, which is too rare to be worth an index."""
    return models.ForeignKey(
        MatchImport, models.DO_NOTHING, null=True, related_name="+", db_constraint=False, db_index=False
    )
