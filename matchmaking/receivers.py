from typing import Any

from django.dispatch import receiver

from elefrac_admin.backups.signals import restoring
from matchmaking.services.api_keys import carry_revocations_into
from matchmaking.services.erasure import erase_identity
from matchmaking.services.warnings import store_warnings
from ratings.core.batches import RatedBatch
from ratings.models import Generation, Player
from ratings.signals import erasing, history_changed


@receiver(history_changed)
def warn_about_lobbies(generation: Generation, rated: RatedBatch, **kwargs: Any) -> None:
    store_warnings(generation, rated)


@receiver(erasing)
def erase_everywhere(player: Player, **kwargs: Any) -> None:
    erase_identity(player)


@receiver(restoring)
def keep_revoked_keys_out(backup: str, **kwargs: Any) -> list[str]:
    return carry_revocations_into(backup)
