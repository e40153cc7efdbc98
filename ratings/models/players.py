from django.db import models
from django.urls import reverse

from elefrac_admin.db.fields import MAX_TEXT_LENGTH, ExternalIdField


class PlayerQuerySet(models.QuerySet["Player"]):
    def matching(self, text: str) -> "PlayerQuerySet":
        """By part of a name, a past name or an id."""
        named = PlayerName.objects.filter(folded__contains=text.casefold()).values("player")
        return self.filter(
            models.Q(pk__in=named) | models.Q(external_id__icontains=text) | models.Q(discord_id=text)
        )


class Player(models.Model):
    """A human's account. Bots have none."""

    external_id = ExternalIdField(unique=True)
    # The latest of the player's names, or their id until one is known.
    name = models.CharField(max_length=MAX_TEXT_LENGTH)
    discord_id = models.CharField(max_length=MAX_TEXT_LENGTH, blank=True)
    tier = models.CharField(max_length=1, blank=True)

    objects = PlayerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("ratings:player", args=[self.pk])


class PlayerName(models.Model):
    player = models.ForeignKey(Player, models.CASCADE, related_name="names", db_index=False)
    name = models.CharField(max_length=MAX_TEXT_LENGTH)
    # SQLite ignores case only in ASCII, so searches use this.
    folded = models.TextField()
    last_seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["player", "name"], name="one_row_per_name")]

    def __str__(self) -> str:
        return self.name


class Levels(models.Model):
    """A dated report, so that levelling up never rewrites history."""

    player = models.ForeignKey(Player, models.CASCADE, related_name="levels")
    at = models.DateTimeField()
    mage_rank = models.PositiveBigIntegerField(null=True)
    class_mastery = models.PositiveBigIntegerField(null=True)

    def __str__(self) -> str:
        return f"Mage Rank {self.mage_rank or 'unknown'}, class mastery {self.class_mastery or 'unknown'}"
