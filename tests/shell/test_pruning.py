from datetime import timedelta

from axes.models import AccessLog
from django.contrib.sessions.models import Session
from django.utils import timezone

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.tasks import sweep
from ratings.models import MatchImport


def days_ago(days):
    return timezone.now() - timedelta(days)


def finished(kind="replay", days=31, status="succeeded", **fields):
    at = days_ago(days)
    return Job.objects.create(kind=kind, status=status, created_at=at, finished_at=at, **fields)


def test_old_jobs_go_unless_something_refers_to_them(db):
    gone = [finished(), finished("backup"), finished(status="failed")]
    kept = [audited := finished(), imported := finished(), fresh := finished()]
    audit(Actor.on_command_line(), "Started a job", audited)
    MatchImport.objects.create(job=imported, state="live")
    MatchImport.objects.create(job=None, state="live")
    kept += [
        finished(days=29),
        finished(days=1, status="failed", fresh_preview=fresh),
        finished(days=1),
        Job.objects.create(kind="replay", created_at=days_ago(40)),
        # The last backup that worked is still known after later ones have failed.
        finished("backup"),
        finished("backup", status="failed"),
        *(finished("preview_correction", status="failed", parameters={"correction": key}) for key in (1, 2)),
    ]
    sweep()
    assert list(Job.objects.filter(pk__in=[job.pk for job in gone + kept]).order_by("pk")) == kept


def test_expired_logins_go_and_others_hold(staff):
    Session.objects.create(session_key="expired", expire_date=days_ago(1))
    for days in 29, 31:
        entry = AccessLog.objects.create(username=f"{days} days ago")
        AccessLog.objects.filter(pk=entry.pk).update(attempt_time=days_ago(days))
    sweep()
    assert (Session.objects.count(), staff.get("/jobs/").status_code) == (1, 200)
    assert list(AccessLog.objects.filter(username__endswith="ago").values_list("username")) == [
        ("29 days ago",)
    ]
