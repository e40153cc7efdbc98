from functools import cached_property

from django.db import models

from elefrac_admin.db.fields import ExternalIdField
from matchmaking.models.results import ReceivedResult
from ratings.core.reports import MatchReport
from ratings.models import Match, MatchImport


class MatchSource(models.Model):
    """What one import, server or member of staff said of a game. Keys run in order of arrival at the match.

    Most matches are told of once, and have no row here: see `matchmaking.sources.reading`.
    """

    # Null while its result is not filed.
    match = models.ForeignKey(Match, models.CASCADE, null=True, related_name="sources")
    # Null for what a server or a member of staff sent. An import's rows count only while it is live.
    match_import = models.ForeignKey(MatchImport, models.CASCADE, null=True, related_name="match_sources")
    # Its entry in the inbox, with which it is held, filed and moved. Most imported rows have none.
    result = models.ForeignKey(ReceivedResult, models.CASCADE, null=True, related_name="sources")
    # Null for an import that only repeats the match's one source, as when a sheet has grown.
    record = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"A source of match {self.match_id}"

    @cached_property
    def report(self) -> MatchReport:
        return MatchReport.from_json(self.record or {})

    @property
    def is_winner_only(self) -> bool:
        return self.result is not None and self.result.is_winner_only

    @property
    def can_be_undone(self) -> bool:
        return self.match_import_id is not None or (self.result is not None and self.result.can_be_undone)

    @property
    def counts(self) -> bool:
        return self.match_import is None or self.match_import.state == MatchImport.State.LIVE


class MatchToCheck(models.Model):
    """A match that an admin should look at. Nothing about it is changed until they say so."""

    class Doubt(models.TextChoices):
        DIFFERS = "differs", "Differs from its sources"
        ONE_SIDED = "one_sided", "Has everyone on one side"
        MAY_BE_LOST = "may_be_lost", "May have lost a result"

    match_id = ExternalIdField(unique=True)
    doubt = models.CharField(max_length=12, choices=Doubt)

    def __str__(self) -> str:
        return self.match_id
