"""The warnings that results are not reaching us."""

from datetime import timedelta
from typing import NamedTuple

from django.db.models import Max, Q
from django.urls import reverse
from django.utils import timezone

from matchmaking.inbox.delivery import lobbies_due_a_result, missing_lobbies
from matchmaking.models import ApiKey, ReceivedResult
from matchmaking.results.doubts import clock_error

QUIET_AFTER = timedelta(days=2)
RECENT, USUAL = timedelta(days=7), timedelta(days=35)
# One crashed game in a quiet week is no trend.
LEAST_MISSING, ALARMING_SHARE = 3, 0.10


class Alert(NamedTuple):
    """`event` stays the same for as long as it is the same piece of news."""

    event: str
    text: str
    url: str
    link_text: str = "See the lobbies."


def current_alerts() -> list[Alert]:
    now, lobbies_page = timezone.now(), reverse("inbox:lobbies")
    alerts = []

    servers = ApiKey.objects.filter(revoked_at=None).order_by("name")
    last_heard = servers.values_list("name").annotate(heard=Max("last_used_at"))
    for name, heard in last_heard.filter(heard__lt=now - QUIET_AFTER):
        text = f"The server {name} has been quiet for {(now - heard).days} days."
        alerts.append(Alert(f"quiet {name} {heard.isoformat()}", text, lobbies_page))

    # Each server's latest result decides, so the warning ends when the clock is set right.
    results = ReceivedResult.objects.filter(received_at__gte=now - QUIET_AFTER, flaws=[], mended_from=None)
    for server in servers.filter(last_used_at__gte=now - QUIET_AFTER):
        latest = results.filter(server=server).order_by("-received_at").defer("body", "record").first()
        if latest is None:
            continue
        match_id, url = latest.filed_under or latest.claimed_id, latest.get_absolute_url()
        if error := clock_error(match_id, latest.played_at, latest.received_at):
            text = f"The clock of the server {server} seems to be off: its latest result is dated {error}."
            alerts.append(Alert(f"clock {server.pk} {now:%G-%V}", text, url, "See the result."))

    due = lobbies_due_a_result()
    recent, earlier = Q(formed_at__gte=now - RECENT), Q(formed_at__range=(now - USUAL, now - RECENT))
    missing, formed = missing_lobbies().filter(recent).count(), due.filter(recent).count()
    if missing >= LEAST_MISSING and missing >= ALARMING_SHARE * formed:
        share = missing / formed
        text = f"{missing:,} of the last week's {formed:,} team lobbies ({share:.0%}) have no result."
        if formed_before := due.filter(earlier).count():
            usual = missing_lobbies().filter(earlier).count() / formed_before
            text += f" In the four weeks before, it was {usual:.0%}."
        alerts.append(Alert(f"missing {now:%G-%V}", text, f"{lobbies_page}?state=missing"))
    return alerts
