from datetime import datetime
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from elefrac_admin.db.fields import MAX_TEXT_LENGTH, ExternalIdField
from matchmaking.core.decisions import Decision
from matchmaking.core.makers import MAKER_CHOICES, Maker
from matchmaking.models.servers import ApiKey
from ratings.models import HasMode, Player, RuleSet


class Lobby(HasMode):
    """Players who were about to play. Its match, once reported, has the same `external_id`.

    To learn who plays and how it ended, ask `matchmaking.lobbies.game`.
    """

    external_id = ExternalIdField(unique=True)
    formed_at = models.DateTimeField(db_index=True)
    server = models.ForeignKey(ApiKey, models.PROTECT, null=True, related_name="+")
    unbalanced_because = models.CharField(max_length=100, blank=True)
    # An admin has stopped expecting its result. One that comes after all is still filed.
    written_off = models.BooleanField(default=False)
    cancelled = models.BooleanField(default=False, db_default=False)
    # The pairs of players, by key, that its server wants on opposite sides.
    keep_apart = models.JSONField(default=list, db_default=[])
    # The map that its queue drew.
    map = models.CharField(max_length=MAX_TEXT_LENGTH, blank=True, db_default="")
    # A queue that starts when full made it, so its players can be in no other queue's game.
    is_exclusive = models.BooleanField(default=False, db_default=False)
    # Who made the sides that it has now.
    maker = models.CharField(
        max_length=10,
        choices=MAKER_CHOICES,
        default=Maker.UNKNOWN.value,
        db_default=Maker.UNKNOWN.value,
        db_index=True,
    )

    def __str__(self) -> str:
        return self.external_id

    def get_absolute_url(self) -> str:
        return reverse("inbox:lobby", args=[self.pk])


class Party(models.Model):
    """Players who queued together, or a solo, as their lobby now has them."""

    lobby = models.ForeignKey(Lobby, models.CASCADE, related_name="parties", db_index=False)
    position = models.PositiveSmallIntegerField()
    members = models.ManyToManyField(Player, related_name="parties")
    # The side it was sent to; null in a lobby that was not balanced.
    team = models.PositiveSmallIntegerField(null=True)
    joined_late = models.BooleanField(default=False)

    class Meta:
        ordering = ["lobby_id", "position"]
        constraints = [models.UniqueConstraint(fields=["lobby", "position"], name="one_party_per_position")]

    def __str__(self) -> str:
        return f"Party {self.position}"


class BalanceDecision(models.Model):
    """What the balancer saw and chose, or would have chosen if the sides were made elsewhere.

    It names players by key, and is never rewritten.
    """

    lobby = models.OneToOneField(Lobby, models.PROTECT, related_name="decision")
    rule_set = models.ForeignKey(RuleSet, models.PROTECT, related_name="+")
    balancer = models.CharField(max_length=30, default="closest_split")
    record = models.JSONField()

    def __str__(self) -> str:
        return f"Decision {self.pk}"

    def save(self, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("A decision record is never rewritten.")
        super().save(**kwargs)

    @cached_property
    def decision(self) -> Decision:
        return Decision.from_json(self.record)

    @property
    def made_at(self) -> datetime:
        return self.lobby.formed_at


class LobbyChange(models.Model):
    """One thing that happened to a lobby after it was formed.

    It names players by key, and is never rewritten.
    """

    class Kind(models.TextChoices):
        JOIN = "join"
        LEAVE = "leave"
        SUBSTITUTE = "substitute"
        TRADE = "trade"
        REROLL = "reroll"
        SIDES_SENT = "sides_sent"
        CANCEL = "cancel"
        RESULT = "result"
        TAKE_BACK = "take_back"

    lobby = models.ForeignKey(Lobby, models.PROTECT, related_name="changes")
    kind = models.CharField(max_length=10, choices=Kind)
    made_at = models.DateTimeField(default=timezone.now)
    server = models.ForeignKey(ApiKey, models.PROTECT, null=True, related_name="+", db_index=False)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    # Every player's place before it: see `matchmaking.lobbies.places.Place`.
    before = models.JSONField()
    # Those who joined, left or traded sides. A substitution lists who went out, and then who came in.
    players = models.JSONField(default=list)
    # A reroll that a server asked for has its number. One by the balancer has a decision record, as
    # sides that were sent have.
    attempt = models.PositiveIntegerField(null=True)
    rule_set = models.ForeignKey(RuleSet, models.PROTECT, null=True, related_name="+", db_index=False)
    record = models.JSONField(null=True)
    played_at = models.DateTimeField(null=True)
    # It says why the lobby was cancelled, or why a reroll changed nothing.
    reason = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"A change of {self.lobby}"

    def save(self, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("A lobby's change is never rewritten.")
        super().save(**kwargs)

    @cached_property
    def decision(self) -> Decision:
        return Decision.from_json(self.record or {})


class Claim(models.Model):
    """What a player or a trustee says of how a game ended: see `matchmaking.results.claims`."""

    lobby = models.ForeignKey(Lobby, models.PROTECT, related_name="claims")
    player = models.ForeignKey(Player, models.PROTECT, related_name="+")
    # It is 0 for a draw. It goes by the lobby's numbers, as the scores do.
    winner = models.PositiveSmallIntegerField()
    team_1_score = models.FloatField(null=True)
    team_2_score = models.FloatField(null=True)
    # How often the game's sides had changed by then.
    moves_seen = models.PositiveIntegerField()
    at = models.DateTimeField(default=timezone.now)
    # When it will count by itself. At most one of a lobby's claims has this.
    counts_at = models.DateTimeField(null=True, db_index=True)

    def __str__(self) -> str:
        return f"A claim about {self.lobby}"

    @property
    def scores(self) -> tuple[float, float] | None:
        first, second = self.team_1_score, self.team_2_score
        return None if first is None or second is None else (first, second)


class KeptApart(models.Model):
    """Two players whom moderators want on opposite sides. The first has the lower key."""

    first = models.ForeignKey(Player, models.PROTECT, related_name="+")
    second = models.ForeignKey(Player, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="one_row_per_pair")]

    def __str__(self) -> str:
        return f"{self.first} and {self.second}"
