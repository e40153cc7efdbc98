"""Times the long jobs and the pages on simulated histories, beside openskill rating the same matches.

Each step is a process of its own, timed from start to end once numba has cached its code. With --release,
it starts in both versions at once, so that a busy machine slows both alike. With --postgres, a scratch
database is made on that server for each site, and dropped afterwards.
"""

import argparse
import json
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import chain, product
from pathlib import Path
from statistics import median
from subprocess import PIPE
from typing import Any

import psycopg
from openskill.models import PlackettLuce
from scale_history import History, simulate, write_file
from sites import Installation, add_release_argument, installed, scratch_database, versions

VISITS = Path(__file__).with_name("scale_visits.py")
# A step that takes a second or less is given as the median of this many.
REPEATS = 9
PAGE_TARGET_MS = 200
# openskill's rate is steady, so it is measured on no more than this.
MOST_FOR_OPENSKILL = 100_000

# One visit to each kind of page: its name, and an address.
Round = list[tuple[str, str]]


def openskill_rate(history: History) -> float:
    model = PlackettLuce()
    ratings = [model.rating() for _ in range(history.players.max() + 1)]
    start = time.perf_counter()
    for row, side_1_won in zip(history.players[:MOST_FOR_OPENSKILL], history.side_1_won, strict=False):
        players = row.tolist() if side_1_won else row[::-1].tolist()
        winners, losers = model.rate([[ratings[p] for p in players[:5]], [ratings[p] for p in players[5:]]])
        for player, rating in zip(players, winners + losers, strict=True):
            ratings[player] = rating
    return min(len(history.players), MOST_FOR_OPENSKILL) / (time.perf_counter() - start)


def run_step(site: Installation, *arguments: object) -> Any:
    """Each version has its own steps, because they call its services."""
    command = [sys.executable, str(site.checkout / "benchmarks/scale_steps.py"), *map(str, arguments)]
    start = time.perf_counter()
    figures = json.loads(subprocess.check_output(command, env=site.env))
    seconds = time.perf_counter() - start
    vacuum(site)
    return {"seconds": seconds} | figures


def vacuum(site: Installation) -> None:
    """PostgreSQL would do it between one night and the next, but the steps here leave it no time."""
    if url := site.env["DATABASE_URL"]:
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute("VACUUM")


def in_each(sites: Sequence[Installation], work: Callable[[Installation], Any]) -> list[Any]:
    with ThreadPoolExecutor() as pool:
        return list(pool.map(work, sites))


def show(work: str, cells: Iterable[str]) -> None:
    print(f"| {work} | {' | '.join(cells)} |", flush=True)


def time_jobs(sites: Sequence[Installation], file: Path, only: Sequence[str] | None) -> None:
    def timed(work: str, step: str, *arguments: object, times: int = 1) -> None:
        if only is None or step in ("import", *only):
            runs = [in_each(sites, lambda site: run_step(site, step, *arguments)) for _ in range(times)]
            show(work, map(_time_and_memory, zip(*runs, strict=True)))

    in_each(sites, lambda site: run_step(site, "prepare"))
    timed("Import, from file to rated", "import", file)
    for rule_set in ("team_skill_scores", "team_skill", "published"):
        timed(f"Recalculation, {rule_set}", "recalculate", rule_set)
        timed(f"Replay in memory, {rule_set}", "replay", rule_set, times=REPEATS)
    timed("compare_models", "compare")
    timed("Health job", "health")
    timed("Leads", "leads")
    timed("Void, a day back", "void", times=REPEATS)
    timed("Nightly job", "nightly", times=REPEATS)


@contextmanager
def visitor(site: Installation, cases: int) -> Iterator[Callable[[str], float]]:
    """Gives a function that asks this site for an address, and returns the milliseconds that it took."""
    arguments = [sys.executable, str(VISITS), str(cases)]
    with subprocess.Popen(arguments, env=site.env, stdin=PIPE, stdout=PIPE, text=True) as process:

        def visit(address: str) -> float:
            assert process.stdout
            print(address, file=process.stdin, flush=True)
            return float(process.stdout.readline() or sys.exit("A page failed."))

        yield visit


def time_pages(sites: Sequence[Installation]) -> None:
    """The versions take turns at each address, but only this one is asked for its newer pages."""
    in_each(sites, lambda site: run_step(site, "deliver"))
    addresses = run_step(sites[0], "addresses")
    with ExitStack() as stack:
        visitors = [stack.enter_context(visitor(site, len(addresses["newer"]))) for site in sites]
        _time_rounds(visitors, *addresses["in_every_version"])
        _time_rounds(visitors[:1], *addresses["newer"])


def _time_rounds(visitors: Sequence[Callable[[str], float]], warming_up: Round, *rounds: Round) -> None:
    for (_, address), visit in product(warming_up, visitors):
        visit(address)
    visits: dict[str, list[list[tuple[float, str]]]] = defaultdict(lambda: [[] for _ in visitors])
    for page, address in chain(*rounds):
        for visit, own in zip(visitors, visits[page], strict=True):
            own.append((visit(address), address))
    for page, of_each in visits.items():
        show(page, map(_speed_of, of_each))


def time_waits(sites: Sequence[Installation], file: Path) -> None:
    """It doubles the history, so it comes last. The versions take turns, since each uses both cores."""
    show("Longest lobby request", [run_step(site, "waits", file)["waits"] for site in sites])


def _time_and_memory(runs: Sequence[Any]) -> str:
    return f"{median(run['seconds'] for run in runs):.3g} s, {max(run['mb'] for run in runs)} MB"


def _speed_of(visits: list[tuple[float, str]]) -> str:
    times = [milliseconds for milliseconds, _ in visits]
    within = sum(milliseconds < PAGE_TARGET_MS for milliseconds in times) / len(times)
    slowest = "" if within == 1 else ", slowest {:.0f} ms at {}".format(*max(visits))
    return f"median {median(times):.0f} ms, {within:.0%} under {PAGE_TARGET_MS} ms{slowest}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000])
    parser.add_argument("--postgres", metavar="URL", default="", help="for a user who may create databases")
    parser.add_argument("--only", nargs="+", metavar="STEP", help="of `scale_steps.py`, after the import")
    parser.add_argument("--pages", action="store_true", help="time the pages too")
    add_release_argument(parser)
    options = parser.parse_args()
    for matches in options.sizes:
        with ExitStack() as stack:
            sites = []
            for checkout in versions(options).values():
                database = stack.enter_context(scratch_database(options.postgres))
                sites.append(stack.enter_context(installed(database, checkout)))
            write_file(history := simulate(matches), file := sites[0].folder / "matches.csv")
            print()
            show(f"{matches:,} on {'PostgreSQL' if options.postgres else 'SQLite'}", versions(options))
            show("---", ["---"] * len(sites))
            show("openskill, in memory", [f"{matches / openskill_rate(history):.3g} s"] * len(sites))
            time_jobs(sites, file, options.only)
            if options.pages:
                time_pages(sites)
            if options.only is None or "waits" in options.only:
                time_waits(sites, file)


if __name__ == "__main__":
    main()
