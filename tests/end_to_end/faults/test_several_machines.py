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


def test_a_comparison_outlives_its_machine_and_gives_the_same_table(site):
    site.new_leagues(1)
    admin = Admin(site.here.start_web())
    rule_sets = [key for (key,) in site.sql("SELECT id FROM ratings_ruleset")]

    def compare():
        return admin.post("/jobs/new/compare_rule_sets/", rule_sets=rule_sets)

    def table_of(job, attempts):
        assert site.outcome(job) == ("succeeded", attempts)
        return strip_tags(re.search(r"<table.*</table>", admin.get(job.path), re.DOTALL)[0])

    site.there.start_worker()
    undisturbed = table_of(compare(), attempts=1)
    site.wait_until_idle()
    with site.gate("compare_rule_sets") as gate:
        job = compare()
        gate.next_run().advance_to(2)
        site.there.kill_all()

    site.here.start_worker()
    site.here.start_scheduler()
    assert table_of(job, attempts=2) == undisturbed
