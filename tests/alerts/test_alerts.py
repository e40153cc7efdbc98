from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone
from django.utils.http import http_date

from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.tasks import sweeping
from matchmaking.alerts.webhook import announce_news
from matchmaking.models import Announcement, ApiKey
from tests.support.history import MINUTE, T0, import_matches
from tests.support.pages import text_of


def go_quiet(days):
    ApiKey.objects.update(last_used_at=timezone.now() - timedelta(days=days))


def play(server, days_ago, reported, lost):
    minute = (timezone.now() - timedelta(days=days_ago) - T0) // MINUTE
    for number in range(reported + lost):
        server.lobby(f"{days_ago}-{number}", "a", "b", minute=minute)
        if number < reported:
            server.result(f"{days_ago}-{number}", "a", "b", minute=minute + 9 + number)


@pytest.mark.parametrize(
    ("days", "revoked", "warned"), [(1, False, False), (3, False, True), (3, True, False)]
)
def test_the_overview_warns_of_a_quiet_server(server, staff, days, revoked, warned):
    go_quiet(days)
    ApiKey.objects.update(revoked_at=timezone.now() if revoked else None)
    assert ("The server EU 1 has been quiet for 3 days" in text_of(staff.get("/"))) == warned


def test_the_overview_warns_when_the_missing_share_rises(server, staff):
    play(server, days_ago=20, reported=9, lost=1)
    play(server, days_ago=2, reported=3, lost=2)
    assert "have no result" not in text_of(staff.get("/"))
    play(server, days_ago=1, reported=0, lost=1)
    warning = (
        "3 of the last week's 6 team lobbies (50%) have no result. In the four weeks before, it was 10%."
    )
    assert warning in text_of(staff.get("/"))


def test_the_webhook_hears_each_piece_of_news_once(server, webhook):
    play(server, days_ago=1, reported=0, lost=3)
    server.result("m", "secret-name", "b")
    server.result("m", "b", "secret-name")
    go_quiet(3)
    with pytest.raises(CommandError):
        import_matches("secret-content")

    for _ in range(2):
        sweeping.send(Job)

    (message,) = webhook.messages
    for news in ("EU 1 has been quiet", "have no result", "is held in the inbox", "Import matches #"):
        assert news in message["content"]
    assert not any(hidden in message["content"] for hidden in ("secret", "1078", "921"))
    assert message["allowed_mentions"] == {"parse": []}


def test_a_message_that_fails_is_sent_again(server, webhook):
    go_quiet(3)
    for webhook.status in (500, 204, 204):
        sweeping.send(Job)
    assert len(webhook.messages) == 2


@pytest.mark.parametrize(
    ("status", "retry_after", "minutes"),
    [(429, "600", 10), (429, "599.5", 10), (503, "a date", 10), (429, "9" * 400, 720), (429, "soon", 0)],
    ids=["seconds", "a fraction", "a date", "for ever", "unreadable"],
)
def test_the_webhook_waits_as_long_as_it_is_asked(server, webhook, monkeypatch, status, retry_after, minutes):
    def messages_after(minutes):
        monkeypatch.setattr(timezone, "now", lambda: start + minutes * MINUTE)
        announce_news()
        return len(webhook.messages)

    go_quiet(3)
    start, webhook.status = timezone.now(), status
    webhook.retry_after = http_date(start.timestamp() + 600) if retry_after == "a date" else retry_after
    assert messages_after(0) == 1
    webhook.status = 204
    if minutes:
        assert messages_after(minutes - 0.1) == 1
    assert (messages_after(minutes + 0.1), messages_after(minutes + 1)) == (2, 2)


def test_a_servers_name_is_not_markdown(server, webhook):
    ApiKey.objects.update(name=r"**EU**_1 [a](https://b.example) <@&1> ||`c`|| ~~:x:~~ \*")
    go_quiet(3)
    announce_news()
    shown = r"\*\*EU\*\*\_1 \[a\](https\://b.example) \<\@&1\> \|\|\`c\`\|\| \~\~\:x\:\~\~ \\\*"
    assert webhook.messages[0]["content"] == f"The server {shown} has been quiet for 3 days."


def test_the_webhook_is_off_by_default(server, settings):
    go_quiet(3)
    sweeping.send(Job)
    assert (settings.WEBHOOK_URL, Announcement.objects.count()) == ("", 0)
