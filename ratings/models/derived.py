"""Rows that a replay can always make again. Nothing may hold a foreign key to one."""

from typing import Any

from django.db import models

from ratings.core.eligibility import Unrated
from ratings.core.records import Standing
from ratings.core.seeding import Origin, Signal
from ratings.models.generations import Generation
from ratings.models.matches import Match
from ratings.models.players import Player

# Checking and indexing every key would cost more than the replay itself.
UNCHECKED: dict[str, Any] = {"on_delete": models.DO_NOTHING, "db_constraint": False, "db_index": False}


class DerivedRow(models.Model):
    generation = models.ForeignKey(Generation, related_name="+", **UNCHECKED)

    class Meta:
        abstract = True


class MatchRow(DerivedRow):
    """Derived from one match, and deleted whenever that match is rated again."""

    match = models.ForeignKey(Match, related_name="%(class)s_rows", **UNCHECKED)
    played_at = models.DateTimeField()

    class Meta:
        abstract = True
        indexes = [
            models.Index(fields=["match", "generation"], name="%(class)s_match"),
            models.Index(fields=["generation", "played_at"], name="%(class)s_time"),
        ]


class MatchRating(MatchRow):
    """How the sides compared before a match, or why it is not rated."""

    unrated = models.CharField(max_length=20, blank=True, choices=[(r.value, r.label) for r in Unrated])
    mean_1 = models.FloatField(null=True)
    mean_2 = models.FloatField(null=True)
    gap = models.FloatField(null=True)
    win_chance = models.FloatField(null=True)


class RatingHistory(MatchRow):
    """A line of a player's ledger. The fields are those of `core.records.Change`."""

    player = models.ForeignKey(Player, related_name="history", **UNCHECKED)
    # Which of a player's ratings this is, under rules that keep one per mode.
    pool = models.CharField(max_length=20, blank=True, db_default="")
    number = models.PositiveIntegerField()
    rating_before = models.FloatField()
    rd_before = models.FloatField()
    opponent_rating = models.FloatField()
    opponent_rd = models.FloatField()
    score = models.FloatField()
    expected = models.FloatField()
    glicko_change = models.FloatField()
    impact = models.FloatField(null=True)
    owed = models.FloatField(null=True)
    bonus = models.FloatField()
    weight = models.FloatField()
    rating_after = models.FloatField()
    rd_after = models.FloatField()
    volatility_after = models.FloatField()
    growth = models.FloatField()

    STANDING_FIELDS = ("rating_after", "rd_after", "volatility_after", "number", "played_at")

    class Meta(MatchRow.Meta):
        constraints = [
            models.UniqueConstraint(
                fields=["generation", "player", "number", "pool"], name="one_line_per_step"
            )
        ]

    @property
    def change(self) -> float:
        return self.rating_after - self.rating_before


class PlayerRating(DerivedRow):
    """Where a player's ledger begins and ends. Of ratings per mode, it holds the most played."""

    player = models.ForeignKey(Player, related_name="ratings", **UNCHECKED)
    pool = models.CharField(max_length=20, blank=True, db_default="")
    rating = models.FloatField()
    rd = models.FloatField()
    volatility = models.FloatField()
    matches = models.PositiveIntegerField()
    rated_at = models.DateTimeField(null=True)
    # For lists only: `rd` grown to the last nightly run. No rating is ever computed from it.
    listed_rd = models.FloatField()
    provisional = models.BooleanField()
    last_played_at = models.DateTimeField(null=True)
    origin_record = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["generation", "player"], name="one_rating_per_player")]
        indexes = [models.Index(fields=["generation", "rating"], name="playerrating_rank")]

    @property
    def standing(self) -> Standing:
        return Standing(self.rating, self.rd, self.volatility, self.matches, self.rated_at)

    def show(self, pool: str, standing: Standing, provisional_matches: int) -> None:
        """Turns this instance, and not its row, to another of the player's ratings."""
        self.rating, self.rd, self.volatility, self.matches, self.rated_at = standing
        self.pool, self.provisional = pool, standing.matches < provisional_matches

    @property
    def origin(self) -> Origin:
        stored = Origin(*self.origin_record)
        return stored._replace(signals=tuple(Signal(*signal) for signal in stored.signals))


class DailySnapshot(DerivedRow):
    """The fields are those of `core.drift.DaySummary`."""

    day = models.DateField()
    players = models.PositiveIntegerField()
    mean_rating = models.FloatField()
    p10 = models.FloatField()
    p25 = models.FloatField()
    median = models.FloatField()
    p75 = models.FloatField()
    p90 = models.FloatField()
    mean_rd = models.FloatField()
    provisional_share = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["generation", "day"], name="one_snapshot_per_day")]
