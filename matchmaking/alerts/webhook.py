"""Delivers messages to a Discord-style webhook, in order, and says when it takes none.

The address is a secret. Errors and answers can quote it, so their words are neither stored nor logged.
"""

import hashlib
import json
import logging
import re
from contextlib import suppress
from datetime import UTC, timedelta
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from http.client import HTTPException, InvalidURL
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from django.conf import settings
from django.core import checks
from django.db import transaction
from django.utils import timezone

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.clock import is_recent
from elefrac_admin.db.locks import Busy, process_lock
from elefrac_admin.wording import counted, exact_time
from matchmaking.alerts.news import queue_news
from matchmaking.models import WebhookFailure, WebhookMessage

logger = logging.getLogger(__name__)

MESSAGES_PER_SWEEP = 5
TIMEOUT_SECONDS = 5
LONGEST_PAUSE = timedelta(hours=12)
LATE_AFTER = timedelta(hours=1)
# These pass by themselves, as the server's own errors do, from 500 on.
_PASSING = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_EARLY, HTTPStatus.TOO_MANY_REQUESTS}


class Trouble(NamedTuple):
    text: str
    remedy: str


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *args: Any, **kwargs: Any) -> None:
        """urllib would follow with a GET, which drops the message and looks like success."""


def announce_news() -> None:
    """A message that fails stays first in line. It is tried again unless the webhook has stopped."""
    with suppress(Busy), process_lock("webhook", wait=False):
        failure = WebhookFailure.objects.first()
        if failure and failure.address_digest != _address_digest():
            failure.delete()
            failure = None
        if not settings.WEBHOOK_URL:
            return
        queue_news()
        if failure and (failure.is_final or _is_paused(failure)):
            return
        for message in WebhookMessage.objects.order_by("pk")[:MESSAGES_PER_SWEEP]:
            if not _deliver(message):
                return


@transaction.atomic
def try_again(actor: Actor) -> None:
    """The next sweep sends what has waited."""
    was_failing, _ = WebhookFailure.objects.all().delete()
    if was_failing:
        audit(actor, "Started the webhook again")


def current_trouble() -> Trouble | None:
    """Staff hear at once that it has stopped, and of trouble that may pass only when it has lasted."""
    failure = WebhookFailure.objects.first()
    oldest = failure and WebhookMessage.objects.order_by("pk").first()
    if not (failure and oldest):
        return None
    cause = f"{failure.cause}. It has {counted(WebhookMessage.objects.count(), 'message')} waiting."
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


def _is_paused(failure: WebhookFailure) -> bool:
    return failure.pause_seconds > 0 and is_recent(failure.at, timedelta(seconds=failure.pause_seconds))


def _deliver(message: WebhookMessage) -> bool:
    is_late = timezone.now() - message.at > LATE_AFTER
    failure = _post(f"Delayed since {exact_time(message.at)}:\n{message.text}" if is_late else message.text)
    with transaction.atomic():
        WebhookFailure.objects.all().delete()
        if failure is None:
            message.delete()
            return True
        failure.address_digest, failure.at = _address_digest(), timezone.now()
        failure.save()
    logger.warning("The webhook %s: %s.", "has stopped" if failure.is_final else "failed", failure.cause)
    return False


def _post(text: str) -> WebhookFailure | None:
    not_an_address = WebhookFailure(cause="its address is not a web address", is_final=True)
    if not settings.WEBHOOK_URL.strip().lower().startswith(("http://", "https://")):
        return not_an_address
    body = json.dumps({"content": text, "allowed_mentions": {"parse": []}}).encode()
    headers = {"Content-Type": "application/json", "User-Agent": "elefrac-admin"}
    try:
        request = Request(settings.WEBHOOK_URL, body, headers)
        build_opener(_NoRedirects).open(request, timeout=TIMEOUT_SECONDS).close()
    except HTTPError as answer:
        answer.close()
        return WebhookFailure(
            cause=f"it answered {answer.code}" + (", so it has moved" if answer.code < 400 else ""),
            is_final=answer.code < 500 and answer.code not in _PASSING,
            pause_seconds=_pause_asked(answer.headers.get("Retry-After", "")).total_seconds(),
        )
    except (InvalidURL, ValueError):
        return not_an_address
    except (OSError, HTTPException) as error:
        kind = type(getattr(error, "reason", error)).__name__
        return WebhookFailure(cause=f"it could not be reached ({kind})")
    return None


def _address_digest() -> str:
    return hashlib.sha256(ascii(settings.WEBHOOK_URL).encode()).hexdigest()


def _pause_asked(retry_after: str) -> timedelta:
    """The header holds seconds or a date."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after.strip()):
        return timedelta(seconds=min(float(retry_after), LONGEST_PAUSE.total_seconds()))
    try:
        until = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return timedelta()
    return min(until.replace(tzinfo=until.tzinfo or UTC) - timezone.now(), LONGEST_PAUSE)
