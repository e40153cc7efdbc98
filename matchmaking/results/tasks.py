from typing import Any

from django.dispatch import receiver

from elefrac_admin.jobs.tasks import sweeping
from elefrac_admin.jobs.ticks import ticking
from matchmaking.results import claims, intake


@receiver(sweeping)
def look_after_results(**kwargs: Any) -> None:
    intake.file_abandoned_results()


@receiver(ticking)
def count_claims(**kwargs: Any) -> None:
    claims.count_what_is_due()
