"""A moderator may take back a result that they have just entered. `corrections` carries that out."""

from datetime import timedelta

from django.db.models import QuerySet

from elefrac_admin.clock import the_last
from elefrac_admin.errors import Refusal
from elefrac_admin.staff.models import User
from matchmaking.models import ReceivedResult
from matchmaking.results.states import Status

MINUTES_TO_TAKE_BACK = 10
CONFIRMED = "A server or a file has given the same result. Propose a correction on the match's page."


def own_entries(user: User) -> QuerySet[ReceivedResult]:
    """Gives those that they may still take back, the latest first."""
    recent = ReceivedResult.objects.filter(
        received_at__range=the_last(timedelta(minutes=MINUTES_TO_TAKE_BACK))
    )
    return recent.filter(entered_by=user, server=None, status=Status.ACCEPTED).defer("body").order_by("-pk")


def require_own_entry(result: ReceivedResult, user: User | None) -> None:
    if result.status != Status.ACCEPTED:
        raise Refusal(f"{result} is {result.get_status_display().lower()} now, so nothing was taken back.")
    if result.server_id:
        raise Refusal(CONFIRMED)
    if user is None or not own_entries(user).filter(pk=result.pk).exists():
        raise Refusal(
            f"You can take back only a result that you entered in the last {MINUTES_TO_TAKE_BACK} minutes. "
            "Propose a correction on the match's page instead."
        )
