"""Things that happen twice, or at once, or not at all."""

import re
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from elefrac_admin.jobs.registry import KINDS
from tests.support.faults.clients import Admin
from tests.support.sites import wait_for

on_two_machines = pytest.mark.parametrize("site", ["postgresql"], indirect=True)

SEND = "from elefrac_admin.jobs.queue import *; send_to_worker(Job.objects.get(pk={}))"
TONIGHT = """
SELECT kind, status FROM jobs_job WHERE reason LIKE '%nightly%' AND created_at > now() - interval '1 day'
"""
TWO_DAYS_PASS = """
UPDATE jobs_job SET created_at = created_at - interval '2 days', token = gen_random_uuid();
UPDATE jobs_heartbeat SET at = at - interval '2 days'
"""


def sweeps_by(worker):
    return len(re.findall(r"jobs\.sweep\S+ succeeded", worker.log))


@on_two_machines
def test_a_job_delivered_twice_runs_once(site):
    admin = Admin(site.here.start_web())
    workers = [machine.start_worker() for machine in site.machines]
    preview = admin.post("/jobs/new/recalculate/")
    wait_for(lambda: sum(sweeps_by(worker) for worker in workers) >= 2)
    site.wait_until_idle()

    with site.gate("recalculate") as gate:
        job = admin.post(f"{preview.path}apply/")
        again = SEND.format(job.path.split("/")[2])
        run = gate.next_run()
        for _ in ("before it is claimed", "while it runs"):
            site.here.evaluate(again)
            assert not gate.arrival().advance()
            assert run.advance()
        run.release()
        assert site.outcome(job) == ("succeeded", 1)
    with site.gate("recalculate") as gate:
        site.here.evaluate(again)
        assert not gate.arrival().advance()
    assert site.job(job) == ("succeeded", 1)


@on_two_machines
def test_a_missed_night_is_shown_and_two_schedulers_make_up_for_it_once(site):
    (league,), admin = site.new_leagues(1), Admin(site.start_site())
    nightly = sorted(kind.name for kind in KINDS.values() if kind.nightly)
    wait_for(lambda: len(site.sql(TONIGHT)) >= len(nightly))
    site.wait_until_idle()
    before = site.exported(league)

    site.there.kill_all()
    site.sql(TWO_DAYS_PASS)
    assert "No worker is alive" in admin.get("/players/")
    assert "The nightly run is overdue" in admin.get("/players/")

    # Workers come second, and find both schedulers' messages waiting.
    schedulers = [machine.start_scheduler() for machine in site.machines]
    wait_for(lambda: all("jobs.sweep" in scheduler.log for scheduler in schedulers))
    workers = [machine.start_worker() for machine in site.machines]
    wait_for(lambda: all(sweeps_by(worker) > 1 for worker in workers))
    site.wait_until_idle()

    assert sorted(site.sql(TONIGHT)) == [(kind, "succeeded") for kind in nightly]
    page = admin.get("/players/")
    assert "No worker is alive" not in page
    assert "The nightly run is overdue" not in page
    assert site.exported(league) == before


def test_two_admins_apply_corrections_at_once(site):
    (clean, league), url = site.new_leagues(2), site.here.start_web()
    first, second = Admin(url), Admin(site.there.start_web() if site.distributed else url, "second")

    def void(admin, result):
        ((key,),) = site.sql(f"SELECT id FROM ratings_match WHERE external_id = '{result.match_id}'")
        return admin.post(f"/corrections/match/{key}/void/", reason="The server was lagging")

    def apply(admin, page, gate="none"):
        digest = re.search(r'name="digest" value="(.*?)"', page.text)[1]
        return admin.post(f"{page.path}decide/", gate, action="apply", digest=digest)

    one, other = void(first, league.first_half[1]), void(second, league.first_half[3])
    with ThreadPoolExecutor(3) as pool, site.gate("apply") as gate:
        leader = pool.submit(apply, first, one, "apply")
        about_to_commit = gate.next_run()
        same, different = rivals = [pool.submit(apply, second, page) for page in (one, other)]
        wait(rivals, timeout=1)  # they should be kept waiting, which cannot be seen from here
        about_to_commit.release()

    assert "The correction is applied" in leader.result().text
    assert "is applied now, so nothing was done" in same.result().text
    assert "nothing was done. Here is a fresh one" in different.result().text
    assert "The correction is applied" in apply(second, different.result()).text

    for result in clean.first_half[1], clean.first_half[3]:
        site.here.run("void_match", result.match_id, "--reason", "One after the other")
    one_by_one, at_once = site.exported(clean, league)
    assert at_once == one_by_one
