from typing import Any

from django.dispatch import receiver

from elefrac_admin.jobs.tasks import sweeping
from matchmaking.queues.repeats import forget_old_requests


@receiver(sweeping)
def clear_away_old_requests(**kwargs: Any) -> None:
    forget_old_requests()
