import pytest

from tests.support.sites import COMMAND, wait_for

STATUS = "SELECT status, attempts FROM jobs_job WHERE kind = 'recalculate'"


def test_a_fresh_site_says_how_to_get_an_admin_and_runs_jobs_queued_before_it_started(site):
    site.evaluate("Job.objects.create(kind='recalculate', channel='page', status='running', attempts=1)")
    site.serve()
    assert "elefrac-admin createsuperuser" in site.log("serve")
    wait_for(lambda: site.sql(STATUS) == [("succeeded", 2)])


def test_the_embedded_worker_ends_with_its_parent(local_site):
    assert local_site.start("worker", [*COMMAND, "embedded_worker"]).wait(60) == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["import_matches", "no-such-file.csv"], "Cannot read no-such-file.csv"),
        (["export_ratings", "--as-of", "03/04/2026"], "either way round"),
        (["simulate", "--players", "1"], "from 2 to"),
    ],
)
def test_a_failure_prints_its_cause_and_no_traceback(local_site, arguments, cause):
    done = local_site.run(*arguments, check=False)
    assert (bool(done.returncode), done.stdout) == (True, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
