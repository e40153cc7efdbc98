from django.db import models

from matchmaking.core.warnings import Concern
from ratings.models import MatchRow


class MatchWarning(MatchRow):
    """Kept so that lists can filter by it. The match page works out the details afresh."""

    concern = models.CharField(max_length=20, choices=[(concern.value, concern.label) for concern in Concern])

    class Meta(MatchRow.Meta):
        indexes = [
            *MatchRow.Meta.indexes,
            models.Index(fields=["generation", "concern", "match"], name="matchwarning_concern"),
        ]
