"""Sends what is due, in order, and leaves alone any destination that is paused or has stopped."""

import hashlib
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from elefrac_admin.clock import is_recent
from elefrac_admin.db.locks import Busy, process_lock
from matchmaking.models import DeliveryFailure, OutgoingMessage
from matchmaking.outbox.calling import LONGEST_PAUSE

logger = logging.getLogger(__name__)

# After so long, the rest waits for the next round.
ROUND_SECONDS = 2

# It sends one message, and then deletes or updates its row. If it could not, it returns an unsaved failure.
Send = Callable[[OutgoingMessage], DeliveryFailure | None]


def due_for(service: str) -> QuerySet[OutgoingMessage]:
    return OutgoingMessage.objects.filter(changes__gt=0, destination__startswith=service)


def failures_of(service: str) -> QuerySet[DeliveryFailure]:
    return DeliveryFailure.objects.filter(destination__startswith=service).order_by("destination")


def mark_changed(messages: QuerySet[OutgoingMessage]) -> None:
    messages.update(changes=F("changes") + 1)


def deliver(service: str, secret: str, send: Send, *, most: int, prepare: Callable[[], None]) -> None:
    """`prepare` stores any new messages. A failure is forgotten once `secret` has been changed."""
    with suppress(Busy), process_lock(service, wait=False):
        digest = hashlib.sha256(ascii(secret).encode()).hexdigest()
        failures = {failure.destination: failure for failure in failures_of(service)}
        if any(failure.address_digest != digest for failure in failures.values()):
            failures_of(service).delete()
            failures = {}
        if not secret:
            return
        prepare()
        blocked = {destination for destination, failure in failures.items() if _blocks(failure)}
        waiting, began = due_for(service).exclude(destination__in=blocked), time.monotonic()
        # A pause that seems longer than any that is granted dates from before the clock was set back.
        now = timezone.now()
        waiting = waiting.exclude(paused_until__range=(now, now + LONGEST_PAUSE))
        # What has never been posted goes first. Of the rest, the latest matter most.
        new, posted = (
            waiting.filter(remote_id="").order_by("pk"),
            waiting.exclude(remote_id="").order_by("-pk"),
        )
        for message in [*new[:most], *posted[:most]]:
            if service in blocked or time.monotonic() - began > ROUND_SECONDS:
                return
            if message.destination in blocked:
                continue
            if failure := send(message):
                _store(failure, digest)
                blocked.add(failure.destination)
                continue
            for destination in failures.keys() & {service, message.destination}:
                failures.pop(destination).delete()


def _blocks(failure: DeliveryFailure) -> bool:
    pause = timedelta(seconds=failure.pause_seconds)
    return failure.is_final or (failure.pause_seconds > 0 and is_recent(failure.at, pause))


def _store(failure: DeliveryFailure, digest: str) -> None:
    known = {name: getattr(failure, name) for name in ("cause", "is_final", "pause_seconds")}
    DeliveryFailure.objects.update_or_create(
        destination=failure.destination, defaults=known | {"address_digest": digest, "at": timezone.now()}
    )
    if failure.cause:
        what = "has stopped" if failure.is_final else "failed"
        logger.warning("The %s %s: %s.", failure.destination, what, failure.cause)
