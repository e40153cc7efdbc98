from typing import Any

from django.dispatch import receiver

from ratings.kills.replaying import replay_kills
from ratings.ledger.signals import catching_up
from ratings.ledger.updating import queue_replay


@receiver(catching_up)
def keep_kill_skill_in_step(most_rows: int | None, reason: str, **kwargs: Any) -> None:
    if not replay_kills(most_rows):
        queue_replay(reason)
