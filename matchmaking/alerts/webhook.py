"""Sends the news to a Discord-style webhook, and says when that takes none."""

from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.core import checks
from django.db import transaction
from django.utils import timezone

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.wording import counted, exact_time
from matchmaking.alerts.news import WEBHOOK, queue_news
from matchmaking.models import DeliveryFailure, OutgoingMessage
from matchmaking.outbox.calling import Unreachable, Unsendable, call
from matchmaking.outbox.delivering import deliver, due_for, failures_of

MESSAGES_PER_SWEEP = 5
LATE_AFTER = timedelta(hours=1)


class Trouble(NamedTuple):
    text: str
    remedy: str


def announce_news() -> None:
    """A message that fails stays first in line. It is tried again unless the webhook has stopped."""
    deliver(WEBHOOK, settings.WEBHOOK_URL, _send, most=MESSAGES_PER_SWEEP, prepare=queue_news)


@transaction.atomic
def try_again(actor: Actor) -> None:
    """The next sweep sends what has waited."""
    was_failing, _ = failures_of(WEBHOOK).delete()
    if was_failing:
        audit(actor, "Started the webhook again")


def current_trouble() -> Trouble | None:
    """Staff hear at once that it has stopped, and of trouble that may pass only when it has lasted."""
    failure = failures_of(WEBHOOK).first()
    oldest = failure and due_for(WEBHOOK).order_by("pk").first()
    if not (failure and oldest):
        return None
    cause = f"{failure.cause}. It has {counted(due_for(WEBHOOK).count(), 'message')} waiting."
    new_address = "put a working address in ELEFRAC_WEBHOOK_URL and restart the site and its workers"
    if failure.is_final:
        return Trouble(
            f"The webhook has stopped: {cause}",
            f"To start it again, {new_address}. "
            "If the address is right, an admin can press Try again on the overview.",
        )
    if timezone.now() - oldest.at > LATE_AFTER:
        return Trouble(
            f"The webhook has taken no message since {exact_time(oldest.at)}: {cause}",
            f"It is still being tried. If this goes on, {new_address}.",
        )
    return None


def check_the_webhook() -> list[checks.CheckMessage]:
    trouble = current_trouble()
    return [checks.Error(trouble.text, hint=trouble.remedy, id="matchmaking.E001")] if trouble else []


def _send(message: OutgoingMessage) -> DeliveryFailure | None:
    is_late = timezone.now() - message.at > LATE_AFTER
    text = f"Delayed since {exact_time(message.at)}:\n{message.text}" if is_late else message.text
    body = {"content": text, "allowed_mentions": {"parse": []}}
    try:
        answer = call("POST", settings.WEBHOOK_URL, body, {"User-Agent": "elefrac-admin"})
    except Unsendable:
        return DeliveryFailure(destination=WEBHOOK, cause="its address is not a web address", is_final=True)
    except Unreachable as error:
        return DeliveryFailure(destination=WEBHOOK, cause=f"it could not be reached ({error})")
    if answer.is_ok:
        message.delete()
        return None
    return DeliveryFailure(
        destination=WEBHOOK,
        cause=f"it answered {answer.status}" + (", so it has moved" if answer.status < 400 else ""),
        is_final=not answer.will_pass,
        pause_seconds=answer.seconds_in("Retry-After"),
    )
