"""Times the Health pages on the cells of a million 5v5 matches: 1,100 days, 3 modes and 10 classes.

A page reads only cells, so one day is rated and analysed, and its cells are stored for every day.

Usage: python benchmarks/health_pages.py [--database-url URL_OF_AN_EMPTY_DATABASE]
"""

import argparse
import os
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from random import Random
from statistics import median, quantiles

import django

from matchmaking.core.fairness import Groups
from matchmaking.core.health_cells import cells_of
from ratings.core.drift_sources import Source
from ratings.core.records import TEAM_MODES, Appearance, MatchRecord
from ratings.core.replay import Replay
from ratings.core.rules import PUBLISHED
from ratings.core.seeding import Origins

DAYS, MATCHES_A_DAY, PLAYERS, CLASSES, REQUESTS = 1100, 910, 500, 10, 20
FIRST_DAY = datetime(2022, 1, 1, tzinfo=UTC)
MODES = sorted(map(str, TEAM_MODES))
PAGES = ("/health/", "/health/calibration/", "/health/favoured/", "/health/drift/")
FILTERS = ("", "?mode=dominion&since=2022-02-10&until=2024-11-20")


def one_day(random: Random) -> Iterator[MatchRecord]:
    for key in range(MATCHES_A_DAY):
        party = random.randrange(5)
        humans = tuple(
            Appearance(
                player, 1 + seat // 5, 1 if seat < party else None, player_class=f"c{player % CLASSES}"
            )
            for seat, player in enumerate(random.sample(range(PLAYERS), 10))
        )
        totals = [sum(human.player for human in side) for side in (humans[:5], humans[5:])]
        winner = 1 if totals[0] + random.gauss(0, PLAYERS) > totals[1] else 2
        yield MatchRecord(
            key, str(key), FIRST_DAY + timedelta(minutes=key), random.choice(MODES), winner, humans
        )


def store_analysis() -> None:
    from matchmaking.models import Analysis
    from matchmaking.services.analysis import store_cells

    random = Random(1)
    outcomes = map(Replay(PUBLISHED, Origins(PUBLISHED, {})).play, one_day(random))
    cells = list(cells_of(outcomes, Groups(PUBLISHED.provisional_matches), {}, {}))
    days = [FIRST_DAY.date() + timedelta(days=number) for number in range(DAYS)]
    flows = {(day, mode): {s: random.gauss(0, 900) for s in Source} for day in days for mode in ("", *MODES)}
    analysis = Analysis.objects.create(
        ignores_cutover=False,
        basis=[],
        rule_set="published",
        started_at=FIRST_DAY,
        matches=DAYS * MATCHES_A_DAY,
    )
    store_cells(analysis, [cell._replace(day=day) for day in days for cell in cells], flows)


def time_pages() -> None:
    from django.test import Client

    from elefrac_admin.staff.models import User
    from elefrac_admin.staff.roles import Role

    user, client = User.objects.create(username="benchmark"), Client(SERVER_NAME="localhost")
    user.assign_role(Role.STAFF)
    user.save()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    for url in (page + query for page in PAGES for query in FILTERS):
        if b"Download data" not in client.get(url).content:
            raise SystemExit(f"{url} shows no chart.")
        times, cpu_before = [], time.process_time()
        for _ in range(REQUESTS):
            start = time.perf_counter()
            client.get(url)
            times.append(1000 * (time.perf_counter() - start))
        cpu = 1000 * (time.process_time() - cpu_before) / REQUESTS
        print(f"{url:<72} median {median(times):.0f} ms, 95% {quantiles(times, n=20)[-1]:.0f}, CPU {cpu:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database-url", default="")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["DATABASE_URL"] = parser.parse_args().database_url
        os.environ["ELEFRAC_DATA_DIR"] = folder
        os.environ["DJANGO_SETTINGS_MODULE"] = "elefrac_admin.settings"
        django.setup()
        from elefrac_admin.db.schema import migrate

        migrate()
        store_analysis()
        time_pages()


if __name__ == "__main__":
    main()
