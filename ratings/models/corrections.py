from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from elefrac_admin.db.fields import ExternalIdField
from ratings.models.imports import MatchImport
from ratings.models.players import Player


class CorrectionQuerySet(models.QuerySet["Correction"]):
    def in_force(self, *kinds: str) -> "CorrectionQuerySet":
        return self.filter(state=Correction.State.APPLIED, kind__in=kinds).order_by("applied_at", "pk")

    def waiting(self) -> "CorrectionQuerySet":
        """Picks the corrections on which an admin has to decide."""
        return self.filter(models.Q(state=Correction.State.PROPOSED) | models.Q(undo_is_asked=True))


class Correction(models.Model):
    """A fact about history. What was reported is kept, so undoing one restores it exactly."""

    class Kind(models.TextChoices):
        VOID = "void", "Void a match"
        EDIT = "edit", "Edit a match"
        VOID_PLAYER = "void_player", "Void a player's matches"
        MERGE = "merge", "Merge two accounts"
        ADJUST = "adjust", "Adjust a rating"
        ERASE = "erase", "Erase an identity"
        KILLS = "kills", "Replace a kill feed"
        CARRY = "carry", "Carry ratings over"
        WITHDRAW = "withdraw", "Undo an import"
        REWORK = "rework", "Work a match out again"
        TAKE_BACK = "take_back", "Take back a result"

    class State(models.TextChoices):
        PROPOSED = "proposed"
        APPLIED = "applied"
        UNDONE = "undone"
        REJECTED = "rejected"

    kind = models.CharField(max_length=12, choices=Kind)
    state = models.CharField(max_length=10, choices=State, default=State.PROPOSED)
    reason = models.TextField()
    proposed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    proposed_at = models.DateTimeField(default=timezone.now)
    applied_at = models.DateTimeField(null=True)

    # A moderator has asked for it to be undone, with a reason in the audit log.
    undo_is_asked = models.BooleanField(default=False, db_default=False)

    match_id = ExternalIdField(blank=True, db_index=True)
    player = models.ForeignKey(Player, models.PROTECT, null=True, related_name="corrections")
    # In a merge, `player` is kept and this account becomes its alias.
    dropped = models.ForeignKey(Player, models.PROTECT, null=True, related_name="+")
    # When an adjustment counts from, or the first and last moments of a voided range.
    since = models.DateTimeField(null=True)
    until = models.DateTimeField(null=True)
    points = models.FloatField(null=True)
    match_import = models.ForeignKey(MatchImport, models.PROTECT, null=True, related_name="withdrawals")
    # An edit's new values: {"winner": 2, "details": {field: value}, "lines": {account key: {field: value}}}.
    # Beside them are the values that it "was", and the fingerprint ("of") and "sides" of the report.
    # A void's players, by which it knows its game: {"accounts": [...]}.
    # The key of a result that is taken back: {"result": 12}.
    # Until an erasure is applied or rejected, its further words to erase: {"words": [...]}.
    changes = models.JSONField(default=dict)

    # The effect of applying it or, once it is applied, of undoing it; then the effect that it had.
    preview = models.JSONField(null=True)
    effect = models.JSONField(null=True)

    objects = CorrectionQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["state", "kind"], name="correction_in_force")]

    def __str__(self) -> str:
        return f"Correction #{self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("corrections:correction", args=[self.pk])

    @property
    def can_be_undone(self) -> bool:
        return self.state == self.State.APPLIED and self.kind not in (self.Kind.ERASE, self.Kind.REWORK)

    @property
    def changes_sides(self) -> bool:
        return any("team" in line for line in self.changes.get("lines", {}).values())


class CarriedRatingQuerySet(models.QuerySet["CarriedRating"]):
    def in_force(self) -> "CarriedRatingQuerySet":
        return self.filter(correction__state=Correction.State.APPLIED).order_by("pk")


class CarriedRating(models.Model):
    """A rating from elsewhere, on our scale. With no time it replaces the player's start."""

    correction = models.ForeignKey(Correction, models.CASCADE, related_name="carried_ratings")
    player = models.ForeignKey(Player, models.PROTECT, related_name="carried_ratings")
    at = models.DateTimeField(null=True)
    rating = models.FloatField()
    rd = models.FloatField(null=True)

    objects = CarriedRatingQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Carried rating #{self.pk}"
