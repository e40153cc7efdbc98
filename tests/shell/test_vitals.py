"""What every page says when background work has stopped."""

from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from elefrac_admin.db.locks import process_lock
from elefrac_admin.jobs.models import Heartbeat, Job
from elefrac_admin.jobs.registry import KINDS
from elefrac_admin.jobs.vitals import beat
from tests.support.history import work_off_jobs
from tests.support.pages import text_of
from tests.support.threads import together

NO_WORKER, OVERDUE = "No worker is alive", "The nightly run is overdue"


def ago(**span):
    return timezone.now() - timedelta(**span)


def test_pages_say_when_two_sweeps_have_been_missed(staff):
    assert NO_WORKER in text_of(staff.get("/"))
    beat()
    Heartbeat.objects.update(at=ago(seconds=100))
    assert NO_WORKER not in text_of(staff.get("/"))
    Heartbeat.objects.update(at=ago(minutes=3))
    assert f"{NO_WORKER}. The last sign of one was" in text_of(staff.get("/players/"))


def test_a_worker_in_a_long_job_is_alive_until_it_dies(transactional_db, staff):
    Heartbeat.objects.create(at=ago(hours=1))
    job = Job.objects.create(kind="recalculate", status="running", channel="page")
    with process_lock(job.lock_name):
        assert NO_WORKER not in text_of(*together(lambda: staff.get("/jobs/")))
    assert NO_WORKER in text_of(staff.get("/jobs/"))


def test_the_end_of_a_long_job_raises_no_alarm_before_the_next_sweep(staff):
    Heartbeat.objects.create(at=ago(hours=1))
    Job.objects.create(kind="inflate_rd", channel="page")
    work_off_jobs()
    assert NO_WORKER not in text_of(staff.get("/jobs/"))


@pytest.mark.parametrize(("hours", "overdue"), [(25, False), (27, True)])
def test_a_nightly_job_that_only_fails_is_overdue(staff, hours, overdue):
    Job.objects.create(kind="backup", status="succeeded", created_at=ago(hours=hours))
    for kind in KINDS.values():
        Job.objects.create(kind=kind.name, status="failed" if kind.name == "backup" else "succeeded")
    page = text_of(staff.get("/players/"))
    assert (f"{OVERDUE}. No success for over a day: Backup." in page) == (OVERDUE in page) == overdue


def test_a_new_site_has_nothing_overdue(example_history, staff):
    assert OVERDUE not in text_of(staff.get("/"))


def test_postgresql_is_told_to_drop_a_machine_that_has_gone_silent(db):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has one machine")
    with connection.cursor() as cursor:
        cursor.execute("SELECT source FROM pg_settings WHERE name LIKE 'tcp_keepalives%%'")
        assert cursor.fetchall() == [("session",)] * 3
