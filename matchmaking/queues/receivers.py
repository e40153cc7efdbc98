from collections.abc import Collection
from typing import Any

from django.dispatch import receiver

from elefrac_admin.jobs.tasks import sweeping
from elefrac_admin.jobs.ticks import ticking
from matchmaking.lobbies.signals import players_entered
from matchmaking.queues import advancing


@receiver(players_entered)
def end_their_sign_ups(people: Collection[int], **kwargs: Any) -> None:
    advancing.end_sign_ups(people)


@receiver(ticking)
def keep_deadlines(**kwargs: Any) -> None:
    advancing.advance_what_is_due()


@receiver(sweeping)
def look_over_the_queues(**kwargs: Any) -> None:
    advancing.advance_all()
