from typing import Any

from django.dispatch import receiver

from matchmaking.lobbies.warnings import store_warnings
from ratings.core.batches import RatedBatch
from ratings.ledger.signals import history_changed
from ratings.models import Generation


@receiver(history_changed)
def warn_about_lobbies(generation: Generation, rated: RatedBatch, **kwargs: Any) -> None:
    store_warnings(generation, rated)
