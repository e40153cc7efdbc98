from typing import Any

from django.dispatch import receiver

from elefrac_admin.jobs.tasks import sweeping
from matchmaking.results import intake


@receiver(sweeping)
def look_after_results(**kwargs: Any) -> None:
    intake.file_abandoned_results()
