"""`kill -9` in a recalculation and in an import.

A clean run is watched from outside at every one of its steps, since what a reader sees there is what a kill
would leave. Then runs are killed at steps that are spread over it, and must recover.
"""

from itertools import pairwise

import pytest

from tests.support.faults.clients import Admin
from tests.support.faults.leagues import CUTOVER
from tests.support.sites import wait_for


def watch(run, look):
    """What was to be seen before each step, and at the end. It must change once, from old to new."""
    seen = [look()]
    while run.advance():
        seen.append(look())
    seen.append(look())
    assert sum(before != after for before, after in pairwise(seen)) == 1, seen
    return seen


def steps_to_kill_at(seen):
    """Half-way to the step that changes the ratings, on each side of it, and at the very last."""
    switch = seen.index(seen[-1])
    return sorted({(2 + switch) // 2, switch, switch + 1, len(seen) - 1})


def applied(site, admin, kind, gate, **fields):
    """Previews a job and applies it. Returns its page, and its run, held at the first step."""
    preview = admin.post(f"/jobs/new/{kind}/", **fields)
    gate.next_run().release()
    assert site.outcome(preview) == ("succeeded", 1)
    return admin.post(f"{preview.path}apply/"), gate.next_run()


def kill_worker(site, run, whole):
    """Celery replaces a process of its pool, `serve` its embedded worker, and the operator anything else."""
    if site.distributed and whole:
        site.worker.kill()
        site.worker = site.there.start_worker()
    else:
        run.kill()


def test_a_command_killed_in_a_recalculation(site):
    (league,), admin = site.new_leagues(1), Admin(site.here.start_web())
    seeding, clearing = ("seed_accounts", "--before", CUTOVER), ("seed_accounts", "--clear")
    (old,) = site.exported(league)
    with site.gate("seed_accounts") as gate:
        site.here.start(*seeding)
        seen = watch(gate.next_run(), lambda: admin.ratings(league.prefix))
    (new,) = site.exported(league)

    for step in steps_to_kill_at(seen):
        # Each undoes the one before, which also shows that the run after a kill finishes.
        site.here.run(*clearing)
        assert not site.sql("SELECT 1 FROM jobs_job WHERE kind = 'seed_accounts' AND status = 'running'")
        assert admin.ratings(league.prefix) == seen[0]
        with site.gate("seed_accounts") as gate:
            site.here.start(*seeding)
            gate.next_run().advance_to(step).kill()
        assert admin.ratings(league.prefix) == seen[step - 1]
        assert site.exported(league) == [old if seen[step - 1] == seen[0] else new]

    site.here.run(*clearing)
    assert site.exported(league) == [old] != [new]


def test_a_command_killed_in_an_import(site):
    (clean, *others), admin = site.new_leagues(5), Admin(site.start_site())
    site.wait_until_idle()
    with site.gate("import_matches") as gate:
        site.here.start("import_matches", site.file_of(clean.second_half))
        seen = watch(gate.next_run(), lambda: admin.ratings(clean.prefix))

    killed = dict(zip(steps_to_kill_at(seen), others, strict=False))
    for step, league in killed.items():
        file = site.file_of(league.second_half)
        with site.gate("import_matches") as gate:
            site.here.start("import_matches", file)
            gate.next_run().advance_to(step).kill()
        assert admin.ratings(league.prefix) in (seen[0], seen[-1])
        wait_for(lambda: site.last_job("import_matches") == "failed")

        # Either no match was stored, or all were and the site rates them unasked.
        stored = site.here.run("import_matches", file, "--dry-run").log
        if "0 already stored" in stored:
            assert admin.ratings(league.prefix) == seen[0]
            site.here.run("import_matches", file)
        else:
            assert "0 new" in stored
        wait_for(lambda league=league: admin.ratings(league.prefix) == seen[-1])

    expected, *recovered = site.exported(clean, *killed.values())
    assert recovered == [expected] * len(killed)


def test_a_worker_killed_in_a_recalculation(site):
    (clean, league), admin = site.new_leagues(2), Admin(site.start_site())
    with site.gate("seed_accounts") as gate:
        _, run = applied(site, admin, "seed_accounts", gate, before=CUTOVER)
        seen = watch(run, lambda: admin.ratings(clean.prefix))
    expected = site.exported(clean)
    site.here.run("seed_accounts", "--clear")

    with site.gate("seed_accounts") as gate:
        job, run = applied(site, admin, "seed_accounts", gate, before=CUTOVER)
        kill_worker(site, run.advance_to(seen.index(seen[-1])), whole=True)
        assert admin.ratings(league.prefix) in (seen[0], seen[-1])

        run = gate.next_run()
        while admin.ratings(league.prefix) == seen[0]:
            assert run.advance()
        kill_worker(site, run.advance_to(max(run.step, 2)), whole=False)
        assert admin.ratings(league.prefix) == seen[-1]

    assert site.outcome(job) == ("succeeded", 3)
    assert site.exported(league) == expected
    site.here.run("seed_accounts", "--clear")


@pytest.mark.parametrize("site", ["postgresql"], indirect=True)
def test_a_worker_killed_between_storing_an_import_and_rating_it(site):
    (clean, league), admin = site.new_leagues(2), Admin(site.start_site())
    with site.gate("import_matches") as gate:
        _, run = applied(site, admin, "import_matches", gate, file=clean.upload())
        seen = watch(run, lambda: admin.ratings(clean.prefix))

    with site.gate("import_matches") as gate:
        job, run = applied(site, admin, "import_matches", gate, file=league.upload())
        kill_worker(site, run.advance_to(seen.index(seen[-1])), whole=True)
        assert admin.ratings(league.prefix) in (seen[0], seen[-1])

    assert site.outcome(job) == ("succeeded", 2)
    wait_for(lambda: admin.ratings(league.prefix) == seen[-1])
    assert site.exported(league) == site.exported(clean)
