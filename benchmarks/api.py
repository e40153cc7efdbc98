"""Times the API over real HTTP, on a throwaway site with a simulated history.

Usage: python benchmarks/api.py [--history N] [--requests N] [--database-url URL_OF_AN_EMPTY_DATABASE]
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from statistics import median, quantiles
from typing import Any, NamedTuple

COMMAND = [sys.executable, "-m", "elefrac_admin"]
PLAYERS, WAVE = 500, 10_000
TARGETS_MS = dict.fromkeys(["10-player lobby", "Substitute", "Reroll", "Reading a lobby"], 30)
TARGETS_MS |= {"Any queue call": 30, "10-player result": 100, "Reroll of 40 newcomers": 500}


class Installation(NamedTuple):
    folder: Path
    env: dict[str, str]

    def run(self, *arguments: object) -> str:
        return subprocess.check_output([*COMMAND, *map(str, arguments)], env=self.env, text=True)


@contextmanager
def installed(database_url: str) -> Iterator[Installation]:
    with tempfile.TemporaryDirectory() as folder:
        env = {
            name: value for name, value in os.environ.items() if not name.startswith(("ELEFRAC_", "CELERY_"))
        }
        yield Installation(Path(folder), env | {"ELEFRAC_DATA_DIR": folder, "DATABASE_URL": database_url})


@contextmanager
def serving(site: Installation) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([*COMMAND, "serve", "--port", str(port)], env=site.env) as server:
        try:
            time.sleep(12)  # for the start, and the nightly jobs that follow it
            yield port
        finally:
            server.terminate()


@contextmanager
def running_site(history: int, database_url: str, *, with_queue: bool) -> Iterator[tuple[int, str]]:
    with installed(database_url) as site:
        matches = site.folder / "matches.csv"
        matches.write_text(site.run("simulate", "--players", PLAYERS, "--matches", history))
        site.run("import_matches", matches)
        site.run("inflate_rd")
        if with_queue:
            site.run("add_queue", "evening", "--side-size", 5)
        key = site.run("create_api_key", "benchmark").strip()
        with serving(site) as port:
            yield port, key


def send(connection: HTTPConnection, key: str, path: str, body: object) -> tuple[bytes, float]:
    """Returns the answer, and the milliseconds that it took."""
    start = time.perf_counter()
    sent = None if body is None else json.dumps(body)
    connection.request("POST" if sent else "GET", path, sent, {"Authorization": f"Bearer {key}"})
    answer = connection.getresponse()
    content = answer.read()
    milliseconds = (time.perf_counter() - start) * 1000
    if answer.status != 200:
        sys.exit(f"{path} answered {answer.status}: {content!r}")
    return content, milliseconds


def measure(port: int, key: str, requests: int) -> dict[str, list[float]]:
    connection, random = HTTPConnection("127.0.0.1", port), Random(1)
    timings: dict[str, list[float]] = defaultdict(list)

    def timed(label: str, path: str, body: object = None) -> Any:
        content, milliseconds = send(connection, key, path, body)
        timings[label].append(milliseconds)
        return body and json.loads(content)

    for number in range(requests):
        match = {"match_id": f"benchmark-{number:06}", "mode": "dominion"}
        solos = [[f"sim-{player:04}"] for player in random.sample(range(1, PLAYERS + 1), 10)]
        timed("/healthz, for scale", "/healthz")
        sides = timed("10-player lobby", "/api/v1/lobbies", match | {"parties": solos})
        lobby = f"/api/v1/lobbies/{match['match_id']}"
        bench = next(id_ for n in range(1, PLAYERS) if [id_ := f"sim-{n:04}"] not in solos)
        timed("Substitute", f"{lobby}/substitute", {"out": sides["team_1"][0], "in": bench})
        sides = timed("Reroll", f"{lobby}/reroll", {"attempt": 1})
        timed("Reading a lobby", lobby)
        players = [
            {
                "player_id": player,
                "team": team,
                "result": result,
                "exiles": random.randrange(15),
                "damage": 900,
            }
            for team, result in ((1, "win"), (2, "loss"))
            for player in sides[f"team_{team}"]
        ]
        filed = timed(
            "10-player result", "/api/v1/results", match | {"played_at": time.time(), "players": players}
        )
        if filed["status"] != "accepted":
            sys.exit(f"A result was {filed['status']}.")
    return timings


def measure_queues(port: int, key: str, games: int) -> dict[str, list[float]]:
    """Each game takes eleven sign-ups, of which the last starts it, one departure and two looks."""
    connection, random = HTTPConnection("127.0.0.1", port), Random(2)
    timings: dict[str, list[float]] = defaultdict(list)

    def timed(label: str, verb: str, **body: object) -> Any:
        sent = body | {"queue": "evening", "request_id": random.getrandbits(60)}
        content, milliseconds = send(connection, key, f"/api/v1/pickups/{verb}", sent)
        timings[label].append(milliseconds)
        timings["Any queue call"].append(milliseconds)
        return json.loads(content)

    for _ in range(games):
        leaver, *players, last = (f"sim-{player:04}" for player in random.sample(range(1, PLAYERS + 1), 11))
        timed("Sign-up", "add", player_id=leaver)
        timed("Leaving a queue", "remove", player_id=leaver)
        for player in players:
            timed("Sign-up", "add", player_id=player)
        timed("A queue's status", "status")
        started = timed("The sign-up that starts a 5v5", "add", player_id=last)
        timed("A queue's status", "status")
        send(connection, key, f"/api/v1/lobbies/{started['match_id']}/result", {"winner": 1})
    return timings


def measure_large_rerolls(port: int, key: str) -> dict[str, list[float]]:
    """Newcomers are all rated alike, so every split ties."""
    connection, solos = HTTPConnection("127.0.0.1", port), [[f"newcomer-{number}"] for number in range(40)]
    send(connection, key, "/api/v1/lobbies", {"match_id": "large", "mode": "dominion", "parties": solos})
    rerolls = (send(connection, key, "/api/v1/lobbies/large/reroll", {"attempt": n}) for n in range(1, 21))
    return {"Reroll of 40 newcomers": [milliseconds for _, milliseconds in rerolls]}


def lobbies_during_a_wave(port: int, key: str) -> None:
    """Times lobbies while the largest wave is formed, most of whose players are new."""

    def timed(path: str, body: object) -> float:
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            _, milliseconds = send(connection, key, f"/api/v1/{path}", body)
        return milliseconds

    tickets = [{"party": [f"sim-{player:04}"]} for player in range(1, WAVE + 1)]
    lobby, times = {"mode": "dominion", "parties": [["a"], ["b"]]}, list[float]()
    with ThreadPoolExecutor() as pool:
        wave = pool.submit(timed, "waves", {"wave_id": "wave", "mode": "dominion", "tickets": tickets})
        while not wave.done():
            times.append(timed("lobbies", lobby | {"match_id": f"meanwhile-{len(times)}"}))
            time.sleep(0.1)
    print(f"A wave of {WAVE:,}: {wave.result():,.0f} ms. The slowest lobby meanwhile: {max(times):,.0f} ms.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--history", type=int, default=10_000)
    parser.add_argument("--requests", type=int, default=500)
    parser.add_argument("--database-url", default="")
    parser.add_argument("--no-queues", action="store_true", help="for timing a version that has none")
    options = parser.parse_args()
    with running_site(options.history, options.database_url, with_queue=not options.no_queues) as (port, key):
        timings = measure(port, key, options.requests) | measure_large_rerolls(port, key)
        if not options.no_queues:
            timings |= measure_queues(port, key, options.requests // 5)
        lobbies_during_a_wave(port, key)
    print("| Request | Median | 95% under | Target |\n|---|---|---|---|")
    for label, times in timings.items():
        target = f"{TARGETS_MS[label]} ms" if label in TARGETS_MS else ""
        print(f"| {label} | {median(times):.1f} ms | {quantiles(times, n=20)[-1]:.1f} ms | {target} |")


if __name__ == "__main__":
    main()
