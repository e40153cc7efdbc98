"""Tells a Discord-style webhook of what needs an admin. A message never holds a rating or a player."""

import json
import logging
import re
from contextlib import suppress
from datetime import UTC, timedelta
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from django.conf import settings
from django.utils import timezone

from elefrac_admin.db.locks import Busy, process_lock
from elefrac_admin.jobs.models import Job
from matchmaking.models import Announcement
from matchmaking.services.servers.delivery import current_alerts, held_results

logger = logging.getLogger(__name__)

# Older events are not sent, so that turning the webhook on does not bring a flood.
NEWS_FOR = timedelta(days=1)
LINES_PER_MESSAGE = 8
TIMEOUT_SECONDS = 5
# Shorter than `NEWS_FOR`, so that one wrong answer cannot outlast the news.
LONGEST_PAUSE = timedelta(hours=12)
# The `Announcement` whose time is the end of the pause. It is stored, since any worker may sweep next.
PAUSE = "pause"
# Styles, links, mentions and emoji. Headings and lists need the start of a line, where no name stands.
_MARKUP = re.compile(r"[\\*_~`|<>\[\]@]|:(?=\S)")


def announce_news() -> None:
    """Sends at most one message. If that fails, the next call tries again, after any pause asked for."""
    if not settings.WEBHOOK_URL:
        return
    with suppress(Busy), process_lock("webhook", wait=False):
        if Announcement.objects.filter(event=PAUSE, at__gt=timezone.now()).exists():
            return
        news = _events()
        for told in Announcement.objects.values_list("event", flat=True):
            news.pop(told, None)
        lines = list(news.values())
        if len(lines) > LINES_PER_MESSAGE:
            lines[LINES_PER_MESSAGE:] = [f"… and {len(lines) - LINES_PER_MESSAGE:,} more."]
        if news and _post("\n".join(lines)):
            Announcement.objects.bulk_create(Announcement(event=event) for event in news)


def _events() -> dict[str, str]:
    since = timezone.now() - NEWS_FOR
    # A job's error can quote a file, so only its name is sent.
    failed = Job.objects.filter(status=Job.Status.FAILED, is_preview=False, finished_at__gte=since)
    held = held_results().filter(received_at__gte=since, by_hand=False).defer("body", "record")
    return (
        {alert.event: alert.text for alert in current_alerts()}
        | {f"failed {job.pk}": f"The job {job} failed." for job in failed}
        | {f"held {r.pk}": f"{r} is held in the inbox: {r.get_hold_display().lower()}." for r in held}
    )


def _post(text: str) -> bool:
    plain = _MARKUP.sub(r"\\\g<0>", text)
    body = json.dumps({"content": plain, "allowed_mentions": {"parse": []}}).encode()
    headers = {"Content-Type": "application/json", "User-Agent": "elefrac-admin"}
    try:
        urlopen(Request(settings.WEBHOOK_URL, body, headers), timeout=TIMEOUT_SECONDS).close()
    except (OSError, HTTPException, ValueError) as error:
        # The address is a secret, and some errors quote it.
        logger.warning("The webhook failed: %s", str(error).replace(settings.WEBHOOK_URL, "its address"))
        retry_after = error.headers.get("Retry-After", "") if isinstance(error, HTTPError) else ""
        if pause := _pause_asked(retry_after):
            Announcement.objects.update_or_create(event=PAUSE, defaults={"at": timezone.now() + pause})
        return False
    return True


def _pause_asked(retry_after: str) -> timedelta | None:
    """The header holds seconds or a date."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after.strip()):
        return timedelta(seconds=min(float(retry_after), LONGEST_PAUSE.total_seconds()))
    try:
        until = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return None
    return min(until.replace(tzinfo=until.tzinfo or UTC) - timezone.now(), LONGEST_PAUSE)
