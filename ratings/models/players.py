from typing import Any

from django.conf import settings
from django.db import models
from django.db.models.functions import Coalesce, Lower
from django.urls import reverse
from django.utils import timezone

from elefrac_admin.db.fields import MAX_TEXT_LENGTH, ExternalIdField
from elefrac_admin.db.searching import FEW_FOUND
from elefrac_admin.names import folded_name
from ratings.models.imports import LiveManager, MatchImport, imported_by_field


class PlayerQuerySet(models.QuerySet["Player"]):
    def matching(self, text: str) -> "PlayerQuerySet":
        """Finds players by part of a name, a past name or an id, an alias's too."""
        named = PlayerName.objects.filter(folded__contains=folded_name(text)).values_list("player", flat=True)
        by_id = models.Q(external_id__icontains=text) | models.Q(folded_id__contains=folded_name(text))
        by_discord = models.Q(discord_id=text)
        others = (Player.objects.filter(way).values_list("pk") for way in (by_id, by_discord))
        # Searching now, once, also tells the planner of any later query how few there are.
        keys = list(named.union(*others, all=True)[: FEW_FOUND + 1])
        few = len(keys) <= FEW_FOUND
        found = Player.objects.filter(
            models.Q(pk__in=keys) if few else models.Q(pk__in=named) | by_id | by_discord
        )
        return self.filter(pk__in=found.values(key=Coalesce("merged_into", "pk")))


class ShownManager(LiveManager["Player"]):
    def get_queryset(self) -> Any:
        return super().get_queryset().filter(is_stray=False)


PlayerManager = ShownManager.from_queryset(PlayerQuerySet)


class Player(models.Model):
    """A human's account. Bots have none."""

    external_id = ExternalIdField(unique=True)
    # For searches, if the id is not ASCII. Many communities use names as ids.
    folded_id = models.TextField(blank=True, db_default="")
    # The name that staff chose, or else the latest that was reported, or their id until one is known.
    name = models.CharField(max_length=MAX_TEXT_LENGTH)
    name_is_chosen = models.BooleanField(default=False, db_default=False)
    discord_id = models.CharField(max_length=MAX_TEXT_LENGTH, blank=True, db_index=True)
    tier = models.CharField(max_length=1, blank=True)
    # The last that a file or server gave. The same one again does not undo a moderator's change.
    reported_tier = models.CharField(max_length=1, blank=True, db_default="")

    # Follows from the merges in force, and is never an alias itself.
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="aliases")
    # The hash of an erased account's id, by which it is recognised when the game sends it again.
    tombstone = models.CharField(max_length=64, blank=True, db_default="", db_index=True)
    # The staff account of the same person, so that nobody judges their own match unnoticed.
    staff_account = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="players"
    )
    imported_by = imported_by_field()
    # It is hidden, because only an earlier version of an event has it.
    is_stray = models.BooleanField(default=False, db_default=False)

    objects = PlayerManager()
    with_hidden = models.Manager["Player"]()

    class Meta:
        indexes = [
            models.Index(Lower("name"), name="player_by_name"),
            models.Index(fields=["tier"], condition=~models.Q(tier=""), name="player_tiered"),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("profiles:player", args=[self.pk])

    def other_name_matching(self, text: str) -> str:
        """The past name or alias by which a search found them, if it was not by their present name or id."""
        sought = folded_name(text)
        if sought in folded_name(self.name) or sought in folded_name(self.external_id):
            return ""
        theirs = PlayerName.objects.filter(player__in=[self, *self.aliases.all()], folded__contains=sought)
        return theirs.order_by("last_seen_at").values_list("name", flat=True).last() or ""

    def past_names(self) -> list[str]:
        """Lists their other names, the latest first."""
        others = self.names.exclude(name=self.name).order_by("-last_seen_at")
        return list(dict.fromkeys(others.values_list("name", flat=True)))

    @property
    def person(self) -> "Player":
        return self.merged_into or self

    @property
    def person_key(self) -> int:
        return self.merged_into_id or self.pk


class PlayerName(models.Model):
    """Each import that gave a name has its own row for it, so undoing one leaves the others' word."""

    player = models.ForeignKey(Player, models.CASCADE, related_name="names", db_index=False)
    name = models.CharField(max_length=MAX_TEXT_LENGTH)
    # For searches.
    folded = models.TextField()
    last_seen_at = models.DateTimeField()
    # A name that staff chose is searched and erased like any other, but never counts as reported.
    by_staff = models.BooleanField(default=False, db_default=False)
    imported_by = imported_by_field()

    objects = LiveManager["PlayerName"]()
    with_hidden = models.Manager["PlayerName"]()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["player", "name", "imported_by"], name="one_row_per_name_and_import"
            )
        ]

    def __str__(self) -> str:
        return self.name


class PastDiscordId(models.Model):
    """An id that a player gave up is kept, so that an old file cannot bring it back."""

    player = models.ForeignKey(Player, models.CASCADE, related_name="past_discord_ids", db_index=False)
    discord_id = models.CharField(max_length=MAX_TEXT_LENGTH)
    replaced_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["player", "discord_id"], name="one_row_per_past_discord_id")
        ]

    def __str__(self) -> str:
        return self.discord_id


class ImportedDiscordId(models.Model):
    """A bot's dump has said that a player's id is their Discord id, and nothing but such dumps has."""

    player = models.ForeignKey(Player, models.CASCADE, related_name="+", db_index=False)
    match_import = models.ForeignKey(MatchImport, models.CASCADE, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["player", "match_import"], name="one_discord_id_per_import")
        ]

    def __str__(self) -> str:
        return f"A Discord id from {self.match_import}"


class Levels(models.Model):
    """A dated report, so that levelling up never rewrites history."""

    player = models.ForeignKey(Player, models.CASCADE, related_name="levels")
    at = models.DateTimeField()
    mage_rank = models.PositiveBigIntegerField(null=True)
    class_mastery = models.PositiveBigIntegerField(null=True)

    def __str__(self) -> str:
        return f"Mage Rank {self.mage_rank or 'unknown'}, class mastery {self.class_mastery or 'unknown'}"


class TierChange(models.Model):
    player = models.ForeignKey(Player, models.CASCADE, related_name="tier_changes")
    at = models.DateTimeField(default=timezone.now, db_index=True)
    before = models.CharField(max_length=1, blank=True)
    after = models.CharField(max_length=1, blank=True)
    # Null for a change that a file or a server reported.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Tier {self.before or 'none'} to {self.after or 'none'}"
