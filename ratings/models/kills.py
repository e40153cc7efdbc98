from typing import Any

from django.db import models
from django.utils import timezone

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from ratings.core.kill_skill import Deed, KillRules
from ratings.models.corrections import Correction
from ratings.models.derived import UNCHECKED
from ratings.models.matches import Match
from ratings.models.players import Player

INDEXED: dict[str, Any] = UNCHECKED | {"db_index": True}


class KillSettings(models.Model):
    """There is at most one row. A missing constant has its default."""

    constants = models.JSONField(default=dict)

    def __str__(self) -> str:
        return "Kill skill settings"

    @classmethod
    def rules(cls) -> KillRules:
        return KillRules(**cls.objects.values_list("constants", flat=True).first() or {})


class Weapon(models.Model):
    name = models.CharField(max_length=MAX_TEXT_LENGTH)
    folded = models.TextField(unique=True)
    arms_level = models.PositiveSmallIntegerField(null=True)

    def __str__(self) -> str:
        return self.name


class KillFeed(models.Model):
    """One report of a game's kills. It follows its scoreboard, and has no match while that is held."""

    match = models.ForeignKey(Match, models.SET_NULL, null=True, related_name="kill_feeds")
    played_at = models.DateTimeField()
    match_fingerprint = models.CharField(max_length=64)
    digest = models.CharField(max_length=64)
    received_at = models.DateTimeField(default=timezone.now)
    # The first moment at which it can change a skill.
    counts_from = models.DateTimeField()
    # By which it superseded an earlier feed.
    correction = models.OneToOneField(Correction, models.PROTECT, null=True, related_name="kill_feed")
    in_force = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Kill feed #{self.pk}"


class Kill(models.Model):
    """A kill is stored as reported, by account. Bots have none. Within a moment, keys hold the order."""

    feed = models.ForeignKey(KillFeed, models.CASCADE, related_name="kills")
    killed_at = models.DateTimeField(db_index=True)
    killer = models.ForeignKey(Player, models.PROTECT, null=True, related_name="+", db_index=False)
    victim = models.ForeignKey(Player, models.PROTECT, null=True, related_name="+", db_index=False)
    by_bot = models.BooleanField()
    weapon = models.ForeignKey(Weapon, models.PROTECT, null=True, related_name="+", db_index=False)
    arms_level = models.PositiveSmallIntegerField(null=True)

    def __str__(self) -> str:
        return f"Kill at {self.killed_at}"


class KillEffect(models.Model):
    """Derived: a line of the kill ledger. Keys are in the order in which the lines were applied."""

    match = models.ForeignKey(Match, related_name="+", **INDEXED)
    at = models.DateTimeField(db_index=True)
    deed = models.CharField(max_length=10, choices=[(deed.value, deed.label) for deed in Deed])
    killer = models.ForeignKey(Player, null=True, related_name="+", **INDEXED)
    victim = models.ForeignKey(Player, null=True, related_name="+", **INDEXED)
    weapon = models.ForeignKey(Weapon, null=True, related_name="+", **UNCHECKED)
    arms_level = models.PositiveSmallIntegerField(null=True)
    killer_before = models.BigIntegerField(null=True)
    killer_change = models.IntegerField(null=True)
    victim_before = models.BigIntegerField(null=True)
    victim_change = models.IntegerField(null=True)

    def __str__(self) -> str:
        return self.get_deed_display()


class KillSkill(models.Model):
    """Derived: the sum of a player's lines in the kill ledger."""

    player = models.OneToOneField(Player, models.CASCADE, related_name="kill_skill")
    skill = models.BigIntegerField(db_index=True)
    kills = models.PositiveIntegerField()
    deaths = models.PositiveIntegerField()
    lines = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"Kill skill {self.skill}"

    def get_absolute_url(self) -> str:
        return f"{self.player.get_absolute_url()}#kill-skill"


class StaleKills(models.Model):
    """The kill ledger is out of date from this moment on. It is written along with the facts."""

    since = models.DateTimeField()

    def __str__(self) -> str:
        return f"Kills stale since {self.since}"
