"""What the webhook is told: whatever needs an admin. A message never holds a rating or a player."""

import re
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from more_itertools import constrained_batches

from elefrac_admin.jobs.models import Job
from matchmaking.alerts.warnings import current_alerts
from matchmaking.inbox.delivery import held_results
from matchmaking.models import Announcement, WebhookMessage

# Older events are not sent, so that turning the webhook on does not bring a flood.
NEWS_FOR = timedelta(days=1)
LINES_PER_MESSAGE = 8
# Discord takes 2,000, and a late message needs room to say so.
CHARACTERS_PER_MESSAGE = 1900
# Styles, links, mentions and emoji. Headings and lists need the start of a line, where no name stands.
_MARKUP = re.compile(r"[\\*_~`|<>\[\]@]|:(?=\S)")


def queue_news() -> None:
    """Stores a message about what is new, which waits until the webhook has taken it."""
    news = _events()
    for told in Announcement.objects.values_list("event", flat=True):
        news.pop(told, None)
    if not news:
        return
    lines = [_MARKUP.sub(r"\\\g<0>", line) for line in news.values()]
    if len(lines) > LINES_PER_MESSAGE:
        lines[LINES_PER_MESSAGE:] = [f"… and {len(lines) - LINES_PER_MESSAGE:,} more."]
    with transaction.atomic():
        Announcement.objects.bulk_create(Announcement(event=event) for event in news)
        for batch in constrained_batches(lines, CHARACTERS_PER_MESSAGE):
            WebhookMessage.objects.create(text="\n".join(batch), at=timezone.now())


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
