from typing import Any

from django.dispatch import receiver

from elefrac_admin.jobs.tasks import sweeping
from matchmaking.alerts.webhook import announce_news


@receiver(sweeping)
def tell_staff_the_news(**kwargs: Any) -> None:
    announce_news()
