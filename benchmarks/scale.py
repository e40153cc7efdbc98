"""Times the long jobs and the pages on simulated histories, beside openskill rating the same matches.

Each step is a process of its own, timed from start to end once numba has cached its code. With --postgres,
a scratch database is made on that server for each size, and dropped afterwards.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psycopg
from openskill.models import PlackettLuce
from scale_history import History, simulate, write_file

STEPS = Path(__file__).with_name("scale_steps.py")
# openskill's rate is steady, so it is measured on no more than this.
MOST_FOR_OPENSKILL = 100_000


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


@contextmanager
def scratch_database(server: str) -> Iterator[str]:
    name = f"elefrac_benchmark_{os.getpid()}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def measure(file: Path, matches: int, peer: float, server: str, options: argparse.Namespace) -> None:
    with ExitStack() as stack:
        env = {
            name: value for name, value in os.environ.items() if not name.startswith(("ELEFRAC_", "CELERY_"))
        }
        env["ELEFRAC_DATA_DIR"] = stack.enter_context(tempfile.TemporaryDirectory())
        env["DATABASE_URL"] = server and stack.enter_context(scratch_database(server))

        def step(*arguments: object) -> Any:
            start = time.perf_counter()
            figures = json.loads(
                subprocess.check_output([sys.executable, STEPS, *map(str, arguments)], env=env)
            )
            return {"seconds": time.perf_counter() - start} | figures

        def show(work: str, result: str) -> None:
            print(f"| {matches:,} | {'PostgreSQL' if server else 'SQLite'} | {work} | {result} |", flush=True)

        def timed(work: str, *arguments: object) -> None:
            if not options.only or arguments[0] in ("import", *options.only):
                done = step(*arguments)
                rate = matches / done["seconds"] / peer
                beside = f"{rate:.2f} × openskill's rate, {1 / rate:.2f} × its time"
                show(work, f"{done['seconds']:.2f} s, {beside}, {done['mb']} MB")

        step("prepare")
        timed("Import, from file to rated", "import", file)
        for rule_set in ("team_skill_scores", "team_skill", "published"):
            timed(f"Recalculation, {rule_set}", "recalculate", rule_set)
            timed(f"Replay in memory, {rule_set}", "replay", rule_set)
        timed("compare_models", "compare")
        timed("Health job", "health")
        timed("Leads", "leads")
        timed("Void, a day back", "void")
        timed("Nightly job", "nightly")
        if not options.only or "waits" in options.only:
            show("Longest lobby request", step("waits", file)["waits"])
        if options.pages:
            step("deliver")
            for page, result in step("pages")["pages"].items():
                show(page, result)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000])
    parser.add_argument("--postgres", metavar="URL", default="", help="for a user who may create databases")
    parser.add_argument("--only", nargs="+", metavar="STEP", help="of `scale_steps.py`, after the import")
    parser.add_argument("--pages", action="store_true", help="time the pages too")
    options = parser.parse_args()
    print("| Matches | Database | Work | Result |\n|---|---|---|---|")
    for matches in options.sizes:
        with tempfile.TemporaryDirectory() as folder:
            write_file(history := simulate(matches), file := Path(folder, "matches.csv"))
            peer = openskill_rate(history)
            print(f"| {matches:,} | | openskill, in memory | {peer:,.0f} a second |", flush=True)
            measure(file, matches, peer, options.postgres, options)


if __name__ == "__main__":
    main()
