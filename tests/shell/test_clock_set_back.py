"""Nothing waits for a clock that was set back to catch up."""

from datetime import timedelta

from celery.beat import Service
from django.utils import timezone

from elefrac_admin.celery import app
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.vitals import beat
from elefrac_admin.models import SentForm
from elefrac_admin.sent_forms import forget_old_forms
from matchmaking.health.analysis import request_analysis_if_due
from matchmaking.models import Analysis
from ratings.ledger.snapshots import refresh_snapshots, tallies
from ratings.models import Generation
from tests.support.history import MINUTE, T0, work_off_jobs
from tests.support.markup import filled_in
from tests.support.pages import text_of


def test_the_sweep_goes_on_each_minute(clock, monkeypatch):
    """`celery beat` and the embedded worker both run this service, with the scheduler in the settings."""
    monkeypatch.setattr(app, "now", timezone.now)
    scheduler, sent = Service(app, scheduler_cls=app.conf.beat_scheduler).scheduler, []
    scheduler.producer = None
    scheduler.apply_entry = lambda entry, producer: sent.append(entry.name)

    def sweeps_in(seconds):
        sent.clear()
        end = timezone.now() + timedelta(seconds=seconds)
        while timezone.now() < end:
            clock.move(seconds=scheduler.tick() + 0.02)
        return sent.count("sweep")

    assert sweeps_in(210) == 3
    clock.move(hours=-1)
    assert sweeps_in(210) == 4  # one at once, and then one a minute


def test_a_dead_worker_does_not_look_alive(staff, clock):
    beat()
    clock.move(hours=-1, minutes=3)
    assert "No worker is alive" in text_of(staff.get("/"))
    beat()
    clock.move(seconds=-5)  # as another machine may see it
    assert "No worker is alive" not in text_of(staff.get("/"))


def test_a_secret_in_an_answer_is_not_kept_for_longer(admin, clock):
    sent = filled_in(admin.get("/servers/new/"), name="EU 1")
    admin.post("/servers/new/", sent)
    clock.move(hours=-1, minutes=11)
    assert admin.post("/servers/new/", sent).status_code == 409
    forget_old_forms()
    assert bytes(SentForm.objects.get().answer) == b""


def test_the_health_figures_are_still_refreshed(server, clock):
    for number in range(30):
        server.result(f"m{number}", "a", "b", minute=20 * number)
    request_analysis_if_due()
    work_off_jobs()
    Job.objects.create(kind="analyse", status="failed", finished_at=timezone.now())
    before = Analysis.objects.latest("pk").matches
    server.result("one more", "a", "b", minute=700)

    clock.move(days=-1, minutes=31)
    request_analysis_if_due()
    work_off_jobs()
    assert (before, Analysis.objects.latest("pk").matches) == (30, 31)


def test_a_day_that_comes_again_is_counted_whole(server, clock):
    clock.offset = T0 + 260 * MINUTE - timezone.now()  # 00:20, after the nightly run
    server.result("before midnight", "a", "b", minute=60)
    refresh_snapshots(Generation.live())
    clock.move(hours=-1)
    server.result("before midnight again", "a", "b", minute=195)
    assert sum(matches for *_, matches in tallies(Generation.live())) == 2
