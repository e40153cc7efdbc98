"""Two machines that share PostgreSQL and Redis, and no folder."""

import re

import pytest
from django.utils.html import strip_tags

from tests.support.faults.clients import Admin

pytestmark = pytest.mark.parametrize("site", ["postgresql"], indirect=True)


def test_a_login_and_an_upload_on_one_machine_hold_on_the_other(site):
    (league,), admin = site.new_leagues(1), Admin(site.here.start_web())
    before = admin.ratings(league.prefix)
    preview = admin.post("/jobs/new/import_matches/", file=league.upload())
    site.here.kill_all()

    admin.url = site.there.start_web()
    site.there.start_worker()
    assert site.outcome(preview) == ("succeeded", 1)
    with site.gate("import_matches") as gate:
        job = admin.post(f"{preview.path}apply/")
        gate.next_run().advance_to(2)
        site.there.kill_all()
    on_disk = [
        path for machine in site.machines for path in machine.folder.glob("data/**/*") if path.is_file()
    ]
    assert not [path for path in on_disk if b"match_id,played_at" in path.read_bytes()[:100]]

    admin.url = site.here.start_web()
    site.here.start_worker()
    site.here.start_scheduler()
    assert site.outcome(job) == ("succeeded", 2)
    assert admin.ratings(league.prefix) != before


def test_two_workers_share_a_comparison_and_it_outlives_the_helper(site):
    site.new_leagues(1)
    admin = Admin(site.here.start_web())
    rule_sets = [key for (key,) in site.sql("SELECT id FROM ratings_ruleset")]

    def compare():
        return admin.post("/jobs/new/compare_rule_sets/", rule_sets=rule_sets)

    def table_of(job):
        assert site.outcome(job) == ("succeeded", 1)
        return strip_tags(re.search(r"<table.*</table>", admin.get(job.path), re.DOTALL)[0])

    site.here.start_worker()
    alone = table_of(compare())
    site.there.start_worker()

    for helper_dies in (False, True):
        site.wait_until_idle()
        with site.gate("compare_rule_sets") as gate, site.gate("help_with_part") as helpers_gate:
            job, leader = compare(), gate.next_run()
            while not site.sql("SELECT 1 FROM jobs_jobpart"):
                assert leader.advance()
            # Each now has a rule set's result in hand.
            helper = helpers_gate.next_run()
            assert helper.pid != leader.pid
            if helper_dies:
                helper.kill()
        assert table_of(job) == alone
    assert not site.sql("SELECT 1 FROM jobs_jobpart")
