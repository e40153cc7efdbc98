"""A webhook that takes no messages loses none, and staff hear of it."""

import io
from contextlib import suppress

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.jobs.models import Job
from matchmaking.alerts.webhook import announce_news
from tests.support.game_server import GameServer
from tests.support.history import MINUTE, T0, command
from tests.support.pages import text_of
from tests.support.webhook import SECRET

STOPPED, TRY_AGAIN = "The webhook has stopped", "/servers/webhook/try-again/"


def fail_a_job():
    job = Job.objects.create(kind="backup", status="failed", finished_at=timezone.now())
    return f"The job Backup #{job.pk} failed."


def sweep(times=1):
    for _ in range(times):
        announce_news()


def heard(webhook):
    return [line for message in webhook.taken for line in message.splitlines() if "The job" in line]


@pytest.fixture
def check_site(db, monkeypatch):
    monkeypatch.setattr("elefrac_admin.checks.require_existing_database", lambda: None)

    def run():
        with suppress(CommandError):
            call_command("check_site", stdout=(said := io.StringIO()))
        return said.getvalue()

    return run


@pytest.mark.parametrize("status", [301, 302, 308, 400, 401, 403, 404, 410])
def test_an_answer_that_will_not_mend_itself_stops_it_until_an_admin_asks(webhook, admin, check_site, status):
    news, webhook.status = fail_a_job(), status
    sweep(3)
    assert len(webhook.messages) == 1
    assert f"Problem: {STOPPED}" in check_site()
    for told in (text_of(admin.get("/")), check_site()):
        assert all(part in told for part in (STOPPED, str(status), "1 message", "ELEFRAC_WEBHOOK_URL"))

    webhook.status = 204
    assert TRY_AGAIN in admin.get("/").text
    for _ in range(2):
        admin.post(TRY_AGAIN)
        sweep()
    assert (webhook.taken, AuditEntry.objects.filter(action__contains="webhook").count()) == ([news], 1)
    assert STOPPED not in text_of(admin.get("/")) + check_site()


def test_staff_are_told_but_cannot_start_it(webhook, staff):
    fail_a_job()
    webhook.status = 404
    sweep()
    assert (staff.post(TRY_AGAIN).status_code, STOPPED in text_of(staff.get("/"))) == (403, True)
    assert TRY_AGAIN not in staff.get("/").text


def test_a_new_address_gets_all_that_was_missed_in_order(webhook, settings, clock, db):
    news, webhook.status = [], 404
    for _ in range(12):
        news.append(fail_a_job())
        sweep()
        clock.move(days=1)
    Job.objects.all().delete()

    webhook.status, settings.WEBHOOK_URL = 204, webhook.address + "2"
    sweep(5)
    assert heard(webhook) == news
    assert all(message.startswith("Delayed since ") for message in webhook.taken)


@pytest.mark.parametrize("status", [408, 429, 500, 503])
def test_passing_trouble_is_tried_again_and_is_told_once_it_lasts(webhook, staff, check_site, clock, status):
    def is_told():
        return [
            "The webhook has taken no message" in told for told in (text_of(staff.get("/")), check_site())
        ]

    news, webhook.status = fail_a_job(), status
    sweep(2)
    assert (len(webhook.messages), is_told()) == (2, [False, False])
    clock.move(days=2)
    sweep()
    assert is_told() == [True, True]
    webhook.status = 204
    sweep()
    assert (heard(webhook), is_told()) == ([news], [False, False])


def test_turning_it_off_ends_the_warning(webhook, staff, settings, clock):
    fail_a_job()
    webhook.status = 404
    sweep()
    settings.WEBHOOK_URL = ""
    clock.move(days=1)
    sweep()
    assert "The webhook" not in text_of(staff.get("/"))


@pytest.mark.parametrize("written", ["{}", "{} x", " {}\n.", "x{}", "{}é"])
def test_the_address_is_in_no_page_log_or_backup(
    transactional_db, webhook, admin, check_site, settings, caplog, tmp_path, written
):
    fail_a_job()
    webhook.status, settings.WEBHOOK_URL = 301, written.format(webhook.address)
    sweep()
    command("backup", tmp_path / "saved")
    places = [admin.get("/").text, check_site(), caplog.text]
    assert all(STOPPED in place and SECRET not in place for place in places)
    assert SECRET.encode() not in (tmp_path / "saved").read_bytes()


def test_long_names_do_not_make_a_message_that_discord_refuses(webhook, db):
    an_hour_ahead = (timezone.now() - T0) // MINUTE + 60
    for number in range(8):
        key, _ = command("create_api_key", "*" * 99 + str(number))
        GameServer(key.strip()).result(f"m{number}", f"a{number}", f"b{number}", minute=an_hour_ahead)
    sweep()
    assert "".join(webhook.taken).count("seems to be off") == 8


def test_setting_the_clock_back_does_not_lengthen_a_pause(webhook, db, clock):
    news, webhook.status, webhook.retry_after = fail_a_job(), 429, "60"
    sweep()
    webhook.status = 204
    clock.move(hours=-1, minutes=2)
    sweep()
    assert heard(webhook) == [news]


def test_a_backup_keeps_the_pause_and_what_waits(transactional_db, webhook, clock, settings, tmp_path):
    settings.BACKUP_DIR = tmp_path
    news, webhook.status, webhook.retry_after = fail_a_job(), 429, "600"
    sweep()
    command("backup", tmp_path / "saved")
    command("restore", tmp_path / "saved")
    webhook.status = 204
    sweep()
    assert webhook.taken == []
    clock.move(minutes=11)
    sweep()
    assert webhook.taken == [news]
