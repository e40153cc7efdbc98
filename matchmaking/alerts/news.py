"""What the webhook is told: whatever needs an admin. A message never holds a rating or a player."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from more_itertools import constrained_batches

from elefrac_admin.jobs.models import Job
from matchmaking.alerts.warnings import current_alerts
from matchmaking.inbox.delivery import held_results
from matchmaking.models import Announcement, Case, DeliveryFailure, Note, OutgoingMessage
from matchmaking.outbox.markup import escaped

# Older events are not sent, so that turning the webhook on does not bring a flood.
NEWS_FOR = timedelta(days=1)
LINES_PER_MESSAGE = 8
# Discord takes 2,000, and a late message needs room to say so.
CHARACTERS_PER_MESSAGE = 1900
WEBHOOK = "webhook"


def queue_news() -> None:
    """Stores a message about what is new, which waits until the webhook has taken it."""
    news = _events()
    for told in Announcement.objects.values_list("event", flat=True):
        news.pop(told, None)
    if not news:
        return
    lines = list(map(escaped, news.values()))
    if len(lines) > LINES_PER_MESSAGE:
        lines[LINES_PER_MESSAGE:] = [f"… and {len(lines) - LINES_PER_MESSAGE:,} more."]
    with transaction.atomic():
        Announcement.objects.bulk_create(Announcement(event=event) for event in news)
        for batch in constrained_batches(lines, CHARACTERS_PER_MESSAGE):
            OutgoingMessage.objects.create(
                destination=WEBHOOK, kind=OutgoingMessage.Kind.NEWS, text="\n".join(batch), at=timezone.now()
            )


def _events() -> dict[str, str]:
    since = timezone.now() - NEWS_FOR
    # A job's error can quote a file, so only its name is sent.
    failed = Job.objects.filter(status=Job.Status.FAILED, is_preview=False, finished_at__gte=since)
    held = held_results().filter(received_at__gte=since, by_hand=False).defer("body", "record")
    from_discord = Case.objects.filter(notes__via=Note.Via.DISCORD, opened_at__gte=since)
    stopped = DeliveryFailure.objects.filter(is_final=True).exclude(destination=WEBHOOK)
    return (
        {
            f"case {case.pk}": f"Players have opened {case}: {case.get_category_display().lower()}."
            for case in from_discord
        }
        | {
            f"stopped {one.pk}": f"Messages to the {one.destination} have stopped: {one.cause}."
            for one in stopped
        }
        | {alert.event: alert.text for alert in current_alerts()}
        | {f"failed {job.pk}": f"The job {job} failed." for job in failed}
        | {f"held {r.pk}": f"{r} is held in the inbox: {r.get_hold_display().lower()}." for r in held}
    )
