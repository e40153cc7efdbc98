from django.db import models
from django.urls import reverse

from elefrac_admin.db.fields import MAX_TEXT_LENGTH, ExternalIdField
from elefrac_admin.wording import score_line
from ratings.core.days import Played
from ratings.core.records import Result, Winner
from ratings.models.imports import LiveManager, imported_by_field
from ratings.models.modes import HasMode
from ratings.models.players import Player


class Match(HasMode):
    """A game, as its sources and corrections have it. Whether it is rated lives in `MatchRating`."""

    external_id = ExternalIdField(unique=True)
    played_at = models.DateTimeField()
    # The day, if no time is known. Then `played_at` only gives the match its place in the rating order.
    played_on = models.DateField(null=True)
    has_result = models.BooleanField()
    winner = models.PositiveSmallIntegerField(
        null=True,
        choices=[
            (Winner.DRAW.value, "Draw"),
            (Winner.SIDE_1.value, "Side 1 won"),
            (Winner.SIDE_2.value, "Side 2 won"),
        ],
    )
    pvp_stats = models.BooleanField(default=True)
    voided = models.BooleanField(db_default=False)
    # Of the report, so that the same game is recognised when it is sent again.
    fingerprint = models.CharField(max_length=64)
    team_1_score = models.FloatField(null=True)
    team_2_score = models.FloatField(null=True)
    map = models.CharField(max_length=MAX_TEXT_LENGTH, blank=True, db_default="")
    # In seconds.
    duration = models.PositiveIntegerField(null=True)
    # Its source named winners and losers, so it is no evidence of either side's advantage.
    winners_first = models.BooleanField(db_default=False)
    imported_by = imported_by_field()
    # The id that it had, if its import was undone and another match has needed that id since.
    freed_id = models.CharField(max_length=MAX_TEXT_LENGTH, blank=True, db_default="")

    objects = LiveManager["Match"]()
    with_hidden = models.Manager["Match"]()

    class Meta:
        indexes = [
            models.Index(fields=["played_at", "external_id"], name="match_rating_order"),
            models.Index(fields=["mode", "id"], name="match_by_mode"),
            models.Index(fields=["mode", "played_at"], name="match_by_mode_and_time"),
            models.Index(fields=["winner", "id"], name="match_by_winner"),
            models.Index(fields=["voided"], condition=models.Q(voided=True), name="match_voided"),
            models.Index(
                fields=["played_on"], condition=models.Q(played_on__isnull=False), name="match_by_day"
            ),
        ]

    def __str__(self) -> str:
        return self.external_id

    def get_absolute_url(self) -> str:
        return reverse("match", args=[self.pk])

    @property
    def played(self) -> Played:
        return Played(self.played_at, self.played_on)

    @property
    def lead(self) -> float | None:
        """The lead is side 1's score less side 2's."""
        return (
            None
            if self.team_1_score is None or self.team_2_score is None
            else self.team_1_score - self.team_2_score
        )

    @property
    def score_line(self) -> str:
        return score_line(self.team_1_score, self.team_2_score)


class Participant(models.Model):
    """One line of a scoreboard. Null figures are unknown, not zero.

    Django guards its keys and the database does not, because that check would double an import's time.
    """

    match = models.ForeignKey(Match, models.CASCADE, related_name="participants", db_constraint=False)
    player = models.ForeignKey(
        Player, models.PROTECT, null=True, related_name="appearances", db_constraint=False
    )
    # As reported. `player` differs from it while the account is merged into another.
    account = models.ForeignKey(
        Player, models.PROTECT, null=True, related_name="+", db_constraint=False, db_index=False
    )
    bot_id = models.CharField(max_length=MAX_TEXT_LENGTH, blank=True)
    bot_name = models.CharField(max_length=MAX_TEXT_LENGTH, blank=True)
    team = models.PositiveSmallIntegerField(null=True)
    result = models.CharField(max_length=4, blank=True, choices=[(r.value, r.title()) for r in Result])
    # Shared by the members of a party within this match; null for a solo.
    party = models.PositiveSmallIntegerField(null=True)
    exiles = models.PositiveIntegerField(null=True)
    assists = models.PositiveIntegerField(null=True)
    times_exiled = models.PositiveIntegerField(null=True)
    damage = models.FloatField(null=True)
    left = models.BooleanField(default=False)
    joined_late = models.BooleanField(default=False)
    placement = models.PositiveIntegerField(null=True)
    player_class = models.CharField(max_length=MAX_TEXT_LENGTH, blank=True)
    score = models.FloatField(null=True)
    # What the game's own backend made their rating. Ours is in the ledger.
    rating_after = models.FloatField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["match"], condition=models.Q(rating_after__isnull=False), name="line_to_compare"
            )
        ]

    def __str__(self) -> str:
        return self.player.name if self.player else self.bot_name


class ErasedMatchId(models.Model):
    """A match id that named someone who was erased. The game may send it again, so its hash is kept."""

    tombstone = models.CharField(max_length=64, unique=True)
    # The id that took its place.
    match_id = ExternalIdField()

    def __str__(self) -> str:
        return self.match_id
