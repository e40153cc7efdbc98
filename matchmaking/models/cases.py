from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from elefrac_admin.db.fields import ExternalIdField
from matchmaking.core.leads import LeadKind
from ratings.models import Correction, Player


class Case(models.Model):
    """A dispute about one match, or a suspicion about some players."""

    class Category(models.TextChoices):
        UNFAIR_TEAMS = "unfair_teams", "Unfair teams"
        WRONG_RESULT = "wrong_result", "Wrong result"
        CHEATING = "cheating"
        SMURF = "smurf"
        WIN_TRADING = "win_trading", "Win trading"
        THROWING = "throwing", "Deliberate losing"
        LEAVING = "leaving"
        OTHER = "other"

    class Status(models.TextChoices):
        OPEN = "open"
        UPHELD = "upheld"
        NO_FAULT = "no_fault", "No fault"

    match_id = ExternalIdField(blank=True)
    # Of the game, which recovery may move to another id.
    fingerprint = models.CharField(max_length=64, blank=True, db_index=True)
    players = models.ManyToManyField(Player, related_name="cases")
    category = models.CharField(max_length=15, choices=Category)
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN, db_index=True)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    opened_at = models.DateTimeField(default=timezone.now)
    # Each account's rating change in the match when the case opened, by key.
    changes_at_opening = models.JSONField(default=dict)
    corrections = models.ManyToManyField(Correction, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["match_id"], condition=~models.Q(match_id=""), name="one_case_per_match"
            )
        ]

    def __str__(self) -> str:
        return f"Case #{self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("cases:case", args=[self.pk])

    @property
    def categories(self) -> str:
        """Lists the case's own category, then those of later complaints."""
        named = dict.fromkeys([self.category, *(note.category for note in self.notes.all())])
        return ", ".join(self.Category(category).label for category in named if category)


class Note(models.Model):
    """A line of a case's history. Only an erasure ever alters one."""

    class Kind(models.TextChoices):
        COMPLAINT = "complaint"
        NOTE = "note"
        EVENT = "event"
        REPLY = "reply"

    class Via(models.TextChoices):
        SERVER = "server"
        DISCORD = "discord"

    case = models.ForeignKey(Case, models.PROTECT, related_name="notes")
    kind = models.CharField(max_length=10, choices=Kind)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    # Who made a complaint, or whom a reply is for.
    complainant = models.ForeignKey(Player, models.PROTECT, null=True, related_name="+")
    about = models.ForeignKey(Player, models.PROTECT, null=True, related_name="+")
    # A digest of the id that a bot gave its complaint, by which a repeat is known.
    request = models.CharField(max_length=64, blank=True, db_default="", db_index=True)
    # The way that a complaint came, unless staff typed it. Its reply goes back that way.
    via = models.CharField(max_length=10, blank=True, db_default="", choices=Via)
    at = models.DateTimeField(default=timezone.now)
    # A complaint's own, which may differ from that of its case.
    category = models.CharField(max_length=15, blank=True, db_default="", choices=Case.Category)
    text = models.TextField()

    def __str__(self) -> str:
        return self.text

    def save(self, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("Notes are append-only.")
        super().save(**kwargs)

    @property
    def deed(self) -> str:
        """Says what the note's author did, in words that follow their name."""
        return self.text.lower() if self.kind == self.Kind.EVENT else f"added a {self.kind}"


class Lead(models.Model):
    """A pattern that is worth a look. It is never a penalty."""

    class State(models.TextChoices):
        OPEN = "open"
        DISMISSED = "dismissed"
        CASE = "case", "Became a case"

    kind = models.CharField(max_length=15, choices=[(kind.value, kind.label) for kind in LeadKind])
    player = models.ForeignKey(Player, models.PROTECT, related_name="+")
    partner = models.ForeignKey(Player, models.PROTECT, null=True, related_name="+")
    evidence = models.TextField()
    sample = models.PositiveIntegerField()
    strength = models.FloatField()
    match_keys = models.JSONField(default=list)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    case = models.ForeignKey(Case, models.PROTECT, null=True, related_name="leads")
    found_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Lead #{self.pk}"

    @property
    def players(self) -> list[Player]:
        return [self.player, self.partner] if self.partner else [self.player]

    @property
    def player_keys(self) -> tuple[int, ...]:
        return (self.player_id, self.partner_id) if self.partner_id else (self.player_id,)
