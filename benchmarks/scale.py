"""Times import, replay, recalculation, a void, the nightly job and the pages, beside openskill.

Each step runs in a process of its own, timed from when Django has started. The histories are simulated.
With --postgres, a scratch database is made on that server for each size, and dropped afterwards.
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


def openskill_rate(history: History) -> float:
    model = PlackettLuce()
    ratings = [model.rating() for _ in range(history.players.max() + 1)]
    start = time.perf_counter()
    for row, side_1_won in zip(history.players, history.side_1_won, strict=True):
        players = row.tolist() if side_1_won else row[::-1].tolist()
        winners, losers = model.rate([[ratings[p] for p in players[:5]], [ratings[p] for p in players[5:]]])
        for player, rating in zip(players, winners + losers, strict=True):
            ratings[player] = rating
    return len(history.players) / (time.perf_counter() - start)


@contextmanager
def scratch_database(server: str) -> Iterator[str]:
    name = f"elefrac_benchmark_{os.getpid()}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def measure(file: Path, matches: int, peer: float, server: str, pages: bool) -> None:
    with ExitStack() as stack:
        env = {
            name: value for name, value in os.environ.items() if not name.startswith(("ELEFRAC_", "CELERY_"))
        }
        env["ELEFRAC_DATA_DIR"] = stack.enter_context(tempfile.TemporaryDirectory())
        env["DATABASE_URL"] = server and stack.enter_context(scratch_database(server))

        def step(*arguments: object) -> Any:
            return json.loads(subprocess.check_output([sys.executable, STEPS, *map(str, arguments)], env=env))

        def show(work: str, result: str) -> None:
            print(f"| {matches:,} | {'PostgreSQL' if server else 'SQLite'} | {work} | {result} |", flush=True)

        step("prepare")
        for work, arguments in {"Import": ("import", file), "Recalculation": ("recalculate",)}.items():
            done = step(*arguments)
            rate = matches / done["seconds"]
            speed = f"{rate:,.0f} a second, {rate / peer:.2f} × openskill"
            show(work, f"{done['seconds']:.1f} s, {speed}, {done['mb']} MB")
        rate = matches / step("replay")["replay_seconds"]
        show("Replay in memory", f"{rate:,.0f} a second, {rate / peer:.1f} × openskill")
        for work, name in {"Void, a day back": "void", "Nightly job": "nightly"}.items():
            show(work, f"{step(name)['seconds']:.2f} s")
        if pages:
            step("deliver")
            step("analyse")
            for page, result in step("pages")["pages"].items():
                show(page, result)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--postgres", metavar="URL", default="", help="for a user who may create databases")
    parser.add_argument("--pages", action="store_true", help="time the pages too, at the largest size")
    options = parser.parse_args()
    print("| Matches | Database | Work | Result |\n|---|---|---|---|")
    for matches in options.sizes:
        with tempfile.TemporaryDirectory() as folder:
            write_file(history := simulate(matches), file := Path(folder, "matches.csv"))
            peer = openskill_rate(history)
            print(f"| {matches:,} | | openskill, in memory | {peer:,.0f} a second |", flush=True)
            for server in dict.fromkeys(["", options.postgres]):
                pages = options.pages and matches == max(options.sizes) and server == options.postgres
                measure(file, matches, peer, server, pages)


if __name__ == "__main__":
    main()
