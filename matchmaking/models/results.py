import json
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from elefrac_admin.db.fields import ExternalIdField
from matchmaking.core.filing import Hold
from matchmaking.models.servers import ApiKey
from ratings.core.reports import MatchReport
from ratings.models import HasMode, MatchImport
from ratings.models.imports import LiveManager, imported_by_field


class ReceivedResult(HasMode):
    """A scoreboard as it came, and what became of it: see `matchmaking.results.states`. None is ever deleted.

    Every result from a server has one. One from a file has one only if it was held, moved or replaced,
    and that is hidden while its import is undone.
    """

    class Status(models.TextChoices):
        PENDING = "pending", "Not filed yet"
        ACCEPTED = "accepted"
        DUPLICATE = "duplicate"
        REFILED = "refiled"
        HELD = "held"
        FILED = "filed", "Filed by an admin"
        DISCARDED = "discarded"
        MENDED = "mended"

    server = models.ForeignKey(ApiKey, models.PROTECT, null=True, related_name="+")
    entered_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    imported_by = imported_by_field()
    received_at = models.DateTimeField(default=timezone.now)
    body = models.TextField(blank=True)
    record = models.JSONField()
    claimed_id = ExternalIdField()
    played_at = models.DateTimeField()
    fingerprint = models.CharField(max_length=64, db_index=True)
    # It was sent for a lobby, and tells who won but not how each player did.
    is_winner_only = models.BooleanField(default=False, db_default=False)
    # What is wrong in its rated parts. With any, `record` is only what could be read, and is never filed.
    flaws = models.JSONField(default=list, db_default=[])
    # What was cleaned or dropped in its other parts.
    warnings = models.JSONField(default=list, db_default=[])

    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    # Why it is held or, while it is discarded, why it was.
    hold = models.CharField(max_length=10, blank=True, choices=[(hold.value, hold.label) for hold in Hold])
    filed_under = ExternalIdField(blank=True)
    # The result that was filed in its place, and the status that undoing that one gives back.
    replaced_by = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    counted_as = models.CharField(max_length=10, blank=True, db_default="", choices=Status)
    # It was moved out of a stored match, so an undo puts it back there.
    was_stored = models.BooleanField(default=False)
    # An admin has had the last word, so recovery leaves it alone.
    by_hand = models.BooleanField(default=False)
    mended_as = models.ForeignKey("self", models.PROTECT, null=True, related_name="mended_from")

    objects = LiveManager["ReceivedResult"]()
    with_hidden = models.Manager["ReceivedResult"]()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["claimed_id", "fingerprint"], name="one_row_per_report")
        ]
        indexes = [
            # It holds all that a count needs, because the rows themselves are wide.
            models.Index(fields=["received_at", "id", "imported_by"], name="result_by_time"),
            # Nearly every result is accepted. Given an index of the status alone, SQLite would read them all.
            models.Index(fields=["status", "received_at"], name="result_by_status_and_time"),
            models.Index(fields=["filed_under", "status"], name="result_by_match"),
            models.Index(
                fields=["filed_under"], condition=models.Q(entered_by__isnull=False), name="result_by_hand"
            ),
        ]

    def __str__(self) -> str:
        return f"Result #{self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("inbox:result", args=[self.pk])

    @classmethod
    def of(cls, report: MatchReport, **fields: object) -> "ReceivedResult":
        identity = {"claimed_id": report.match_id, "fingerprint": report.fingerprint()}
        return cls(
            record=report.to_json(), played_at=report.played_at, mode=report.mode, **identity, **fields
        )

    @cached_property
    def report(self) -> MatchReport:
        return MatchReport.from_json(self.record)

    @property
    def sent(self) -> dict[str, Any]:
        """The body or, for a scoreboard from a file, the one that a server would have sent."""
        if self.body:
            return json.loads(self.body, strict=False)
        fields = {name: self.record[name] for name in ("match_id", "played_at", "mode", "pvp_stats")}
        lines = [dict(line) for line in self.record["lines"]]
        for line in lines:
            line["class"] = line.pop("player_class")
            line["team_score"] = self.record.get(f"team_{line['team']}_score")
        return fields | {"map": self.report.map, "duration": self.report.duration, "players": lines}

    @property
    def latest_version(self) -> "ReceivedResult":
        return self.mended_as.latest_version if self.mended_as else self

    @property
    def sender(self) -> str:
        if self.entered_by_id:
            return f"{self.entered_by} (by hand)"
        return str(self.server or ("The game's players" if self.is_winner_only else "An imported file"))

    @property
    def is_from_a_file(self) -> bool:
        return not (self.body or self.server_id or self.entered_by_id)

    @property
    def is_hidden(self) -> bool:
        return self.imported_by is not None and self.imported_by.state != MatchImport.State.LIVE

    @property
    def counts(self) -> bool:
        return self.status in (self.Status.ACCEPTED, self.Status.REFILED, self.Status.FILED)

    @property
    def can_be_undone(self) -> bool:
        return self.status in (self.Status.REFILED, self.Status.FILED, self.Status.DISCARDED)
