"""Rows that a replay can always make again. Nothing may hold a foreign key to one."""

from typing import Any

import numpy as np
from django.db import models

from ratings.core.eligibility import Unrated
from ratings.core.ledger import LINE, SCORE_TERMS, changes_in
from ratings.core.records import Change, ScoreTerms, Standing
from ratings.core.seeding import Origin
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

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["generation", "match"], name="%(class)s_match")]


class MatchRating(MatchRow):
    """How the sides compared before a match, or why it is not rated."""

    played_at = models.DateTimeField()
    # The UTC day and the mode, so that tallies need no join.
    day = models.DateField()
    mode = models.CharField(max_length=20)
    unrated = models.CharField(max_length=20, blank=True, choices=[(r.value, r.label) for r in Unrated])
    mean_1 = models.FloatField(null=True)
    mean_2 = models.FloatField(null=True)
    gap = models.FloatField(null=True)
    win_chance = models.FloatField(null=True)

    class Meta(MatchRow.Meta):
        indexes = [
            *MatchRow.Meta.indexes,
            models.Index(fields=["generation", "played_at"], name="matchrating_time"),
            models.Index(fields=["generation", "gap"], name="matchrating_gap"),
            models.Index(fields=["generation", "win_chance"], name="matchrating_chance"),
            models.Index(
                fields=["generation", "unrated"],
                condition=models.Q(unrated__gt=""),
                name="matchrating_unrated",
            ),
        ]


class RatingHistory(MatchRow):
    """A rated match's line in each of its players' ledgers, with every term.

    The lines are one array of `core.ledger.LINE`, because a row for each takes five times as long to write.
    """

    played_at = models.DateTimeField()
    mode = models.CharField(max_length=20)
    lines = models.BinaryField()
    # Under rules that read scores or sides, it has `core.ledger.SCORE_TERMS` for each line.
    score_lines = models.BinaryField(null=True)

    class Meta(MatchRow.Meta):
        indexes = [
            *MatchRow.Meta.indexes,
            models.Index(fields=["generation", "played_at"], name="history_time"),
        ]

    @property
    def changes(self) -> list[Change]:
        return changes_in(np.frombuffer(self.lines, LINE))

    @property
    def score_terms(self) -> dict[int, ScoreTerms]:
        """Gives the terms by player, or none if the rules had no such terms."""
        terms = map(ScoreTerms._make, np.frombuffer(self.score_lines or b"", SCORE_TERMS).tolist())
        return dict(zip((change.player for change in self.changes), terms, strict=False))


class PlayerRating(DerivedRow):
    """Where a player's ledger begins and ends. Of ratings per mode, it holds the most played.

    A change writes the row anew, so the live rows' keys are in the order in which they last changed.
    """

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
    first_rated_at = models.DateTimeField(null=True)
    # The standing after the last match in each pool, without any adjustment since.
    ledger_ends = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["generation", "player"], name="one_rating_per_player")]
        indexes = [
            # With the last two, the overview's distribution reads only the index.
            models.Index(fields=["generation", "rating", "provisional", "matches"], name="playerrating_rank"),
            models.Index(fields=["generation", "last_played_at"], name="playerrating_last_played"),
            models.Index(fields=["generation", "id"], name="playerrating_as_written"),
        ]

    @property
    def standing(self) -> Standing:
        return Standing(self.rating, self.rd, self.volatility, self.matches, self.rated_at)

    def show(self, pool: str, standing: Standing, provisional_matches: int) -> None:
        """Turns this instance, and not its row, to another of the player's ratings."""
        self.rating, self.rd, self.volatility, self.matches, self.rated_at = standing
        self.pool, self.provisional = pool, standing.matches < provisional_matches

    @property
    def origin(self) -> Origin:
        return Origin.from_json(self.origin_record)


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


class DailyTally(DerivedRow):
    """How many matches of a mode were rated on a UTC day, or left unrated for one reason."""

    day = models.DateField()
    mode = models.CharField(max_length=20)
    unrated = models.CharField(max_length=20, blank=True)
    matches = models.PositiveIntegerField()

    class Meta:
        indexes = [models.Index(fields=["generation", "day"], name="dailytally_day")]
