from uuid import uuid4

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.audit.services import Actor
from elefrac_admin.celery import app
from elefrac_admin.db.locks import process_lock
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.queue import start_job
from elefrac_admin.jobs.runner import recover_interrupted, run_queued
from ratings.models import Generation, Match
from tests.support import example
from tests.support.history import command, import_matches, work_off_jobs
from tests.support.pages import text_of
from tests.support.threads import together


def upload(admin, content, **options):
    file = SimpleUploadedFile("../history.csv", content.encode())
    address = admin.post("/jobs/new/import_matches/", {"file": file, **options}).url
    work_off_jobs()
    return address


def test_a_second_click_joins_the_first_job_even_after_it_has_finished(admin):
    form = {"token": uuid4()}
    first = admin.post("/jobs/new/recalculate/", form).url
    assert admin.post("/jobs/new/recalculate/", {"token": uuid4()}).url == first
    work_off_jobs()
    assert admin.post("/jobs/new/recalculate/", form).url == first
    assert admin.post("/jobs/new/recalculate/", {"token": uuid4()}).url != first


def test_clicks_and_deliveries_at_the_same_instant_make_one_run(transactional_db):
    together(*[lambda: start_job("recalculate", Actor.automatic())] * 4)
    together(*[lambda: run_queued(Job.objects.get().pk)] * 4)
    assert Job.objects.values_list("status", "attempts").get() == ("succeeded", 1)


def test_an_upload_is_checked_first_and_applied_once(admin):
    preview = upload(admin, example.MATCHES, reason="Old history")
    assert "5 matches: 5 new" in text_of(admin.get(preview))
    assert not Match.objects.exists()

    applied = admin.post(f"{preview}apply/").url
    work_off_jobs()
    assert Match.objects.count() == 5
    assert admin.post(f"{preview}apply/").url == applied
    assert "Succeeded Started by admin Reason Old history File history.csv" in text_of(admin.get(applied))


def test_a_bad_upload_names_its_errors_and_cannot_be_applied(admin):
    preview = upload(admin, example.MATCHES.replace("dominion", "chess"))
    assert "Row 6, column mode, 'chess'" in text_of(admin.get(preview))
    assert "Only a preview that has succeeded" in text_of(admin.post(f"{preview}apply/", follow=True))


def test_an_oversized_upload_is_refused(admin, monkeypatch):
    monkeypatch.setattr("elefrac_admin.tablefile.forms.MAX_UPLOAD_BYTES", 10)
    response = admin.post("/jobs/new/import_matches/", {"file": SimpleUploadedFile("big.csv", b"x" * 11)})
    assert "The file is over" in text_of(response)
    assert not Job.objects.exists()


def test_the_blank_template_can_be_imported(admin):
    assert "0 matches" in import_matches(admin.get("/jobs/new/import_matches/template.csv").getvalue())


def test_seeding_from_the_page_previews_in_the_admins_time_zone(example_history, admin):
    admin.post("/profile/", {"time_zone": "Europe/Berlin"})
    preview = admin.post("/jobs/new/seed_accounts/", {"before": "2026-04-01T02:00"}).url
    work_off_jobs()
    page = text_of(admin.get(preview))
    assert "Cutover: 2026-04-01 02:00:00 Europe/Berlin" in page
    assert "Biggest movers Player Before After Change Dune 1084.88" in page
    assert Generation.live().cutover is None


def test_a_page_polls_only_while_its_job_is_unfinished(admin):
    address = admin.post("/jobs/new/inflate_rd/").url
    assert b"hx-get" in admin.get(address).content
    work_off_jobs()
    assert b"hx-get" not in admin.get(address).content


def test_commands_appear_as_jobs_and_in_the_audit_log(db):
    command("inflate_rd", "--reason", "By hand")
    assert Job.objects.values_list("kind", "channel", "status").get() == (
        "inflate_rd",
        "command",
        "succeeded",
    )
    assert AuditEntry.objects.get().detail == "By hand"


@pytest.mark.parametrize(
    ("channel", "attempts", "status"),
    [("page", 1, "queued"), ("page", 3, "failed"), ("command", 1, "failed")],
)
def test_only_a_job_whose_process_died_is_recovered(transactional_db, channel, attempts, status):
    job = Job.objects.create(kind="recalculate", status="running", channel=channel, attempts=attempts)
    with process_lock(job.lock_name):
        together(recover_interrupted)
    assert Job.objects.get().status == "running"
    recover_interrupted()
    assert Job.objects.get().status == status


def test_the_schedule_starts_each_nightly_job_once_a_day(transactional_db):
    scheduled = app.tasks[settings.CELERY_BEAT_SCHEDULE["nightly"]["task"]]
    for _ in range(2):
        scheduled.run()
        work_off_jobs()
    assert sorted(Job.objects.values_list("kind", "status")) == [
        ("analyse", "succeeded"),
        ("backup", "succeeded"),
        ("find_leads", "succeeded"),
        ("inflate_rd", "succeeded"),
    ]


def test_the_migrations_match_the_models(db):
    assert "No changes detected" in command("makemigrations", "--check", "--dry-run")[0]
    call_command("check", fail_level="WARNING")
