"""What every process must be able to reach, though they share no folder."""

from django.conf import settings
from django.db import models
from django.utils import timezone
from more_itertools import first

from elefrac_admin.db.prepared import prepared
from elefrac_admin.request_cache import once_a_request

STAT_WORDS = {"exiles": "Exiles", "assists": "Assists", "times_exiled": "Exiled", "damage": "Damage"}


class Site(models.Model):
    """How a community has made the site its own. There is at most one row."""

    name = models.CharField(max_length=60, default="Elemental Fracture")
    # Its words for the stats, where they differ from `STAT_WORDS`.
    stat_words = models.JSONField(default=dict)
    # The routes of the other methods that are left out of the menu.
    hidden_methods = models.JSONField(default=list)
    # The routes of those that are in the menu even before the site has data for them.
    shown_methods = models.JSONField(default=list)
    checklist_is_dismissed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name

    @property
    def words(self) -> dict[str, str]:
        return STAT_WORDS | self.stat_words


@once_a_request
def current_site() -> Site:
    return first(_sites(), None) or Site()


@prepared
def _sites() -> models.QuerySet[Site]:
    return Site.objects.order_by("pk")


class UploadPiece(models.Model):
    """A stretch of an uploaded file. In pieces, so that no process holds a whole file in memory."""

    digest = models.CharField(max_length=64)
    position = models.PositiveIntegerField()
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["digest", "position"], name="one_piece_per_position")]

    def __str__(self) -> str:
        return f"Piece {self.position} of {self.digest}"


class SigningKey(models.Model):
    """One row: the secret key of a PostgreSQL site whose operator has set none."""

    value = models.TextField()

    def __str__(self) -> str:
        return "The signing key"


class SentForm(models.Model):
    """A form that has been sent, so that a repeat of it does nothing: see `web.once`."""

    digest = models.CharField(max_length=64, unique=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.DO_NOTHING, null=True, related_name="+", db_constraint=False
    )
    # Null until it has been answered, and empty once that answer is forgotten.
    answer = models.BinaryField(null=True)

    def __str__(self) -> str:
        return f"Form sent at {self.at}"
