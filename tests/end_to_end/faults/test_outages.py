"""Redis and PostgreSQL go away under a working site, and come back. No process of the site is restarted."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.faults.clients import Admin, report
from tests.support.faults.leagues import CUTOVER
from tests.support.sites import wait_for

pytestmark = pytest.mark.parametrize("site", ["postgresql"], indirect=True)


def completed_league(site, admin, league):
    """The ratings that any league must reach, from an import that nothing disturbs."""
    site.here.run("import_matches", site.file_of(league.second_half))
    return admin.ratings(league.prefix)


def test_redis_hangs_then_dies_then_returns(site):
    (clean, league), url = site.new_leagues(2), site.start_site()
    admin = Admin(url)
    expected = completed_league(site, admin, clean)
    assert site.outcome(admin.post("/jobs/new/inflate_rd/")) == ("succeeded", 1)

    site.redis.process.send_signal(signal.SIGSTOP)
    try:
        job = admin.post("/jobs/new/recalculate/")
    finally:
        site.redis.crash()
    # They are late, so each asks for a replay.
    assert {report(url, site.key, result.body) for result in league.second_half} == {200}
    wait_for(lambda: "Message Error" in site.scheduler.log or "Connection error" in site.scheduler.log)
    assert site.job(job) == ("queued", 0)

    site.redis.start()
    assert site.outcome(job) == ("succeeded", 1)
    wait_for(lambda: admin.ratings(league.prefix) == expected)
    assert site.exported(league) == site.exported(clean)


def test_the_database_restarts_under_a_job(site):
    (league,), admin = site.new_leagues(1), Admin(site.start_site())
    old = site.exported(league)
    preview = admin.post("/jobs/new/seed_accounts/", before=CUTOVER)
    assert site.outcome(preview) == ("succeeded", 1)

    with site.gate("seed_accounts") as gate:
        job = admin.post(f"{preview.path}apply/")
        run = gate.next_run().advance_to(3)
        site.postgresql.crash()
        site.postgresql.start()
        while run.advance():
            pass
        retry = gate.next_run()
        assert site.exported(league) == old
        retry.release()

    assert site.outcome(job) == ("succeeded", 2)
    assert site.exported(league) != old
    assert "0 of" in site.here.run("recalculate").log
    site.here.run("seed_accounts", "--clear")
    assert site.exported(league) == old


def test_the_database_restarts_under_game_servers(site):
    (clean, league, *busy), url = site.new_leagues(4), site.start_site()
    admin = Admin(url)
    expected = completed_league(site, admin, clean)
    answers = set()

    def deliver(result, gate="none"):
        """As a game server does: again and again until it is acknowledged, and then never."""
        answers.add(answer := report(url, site.key, result.body, gate))
        if answer != 200:
            wait_for(lambda: answers.add(again := report(url, site.key, result.body)) or again == 200)

    # A crash at each step of a request in turn, while other servers' results queue up behind it.
    with ThreadPoolExecutor(8) as pool:
        deliveries, waiting = [], [result for other in busy for result in other.second_half]
        for step, result in enumerate(league.second_half, 1):
            with site.gate("result") as gate:
                deliveries.append(pool.submit(deliver, result, "result"))
                run = gate.next_run()
                if all(run.advance() for _ in range(step - 1)):
                    deliveries += [pool.submit(deliver, waiting.pop()) for _ in range(min(4, len(waiting)))]
                    site.postgresql.crash()
                    assert report(url, site.key, result.body) == 503
                    site.postgresql.start()
            for delivery in deliveries:
                delivery.result()
        list(pool.map(deliver, waiting))
    assert answers == {200, 503}

    # One that was stored but not filed is left for half a minute, in case its request is only slow.
    site.sql("UPDATE matchmaking_receivedresult SET received_at = received_at - interval '1 minute'")
    wait_for(lambda: all(admin.ratings(each.prefix) == expected for each in (league, *busy)))
    site.wait_until_idle()
    undisturbed, *rest = site.exported(clean, league, *busy)
    assert rest == [undisturbed] * 3
