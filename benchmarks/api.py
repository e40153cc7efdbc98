"""Times the API over real HTTP, on a throwaway site with a simulated history.

With --release, the two versions take turns at each game, so that a busy machine slows both alike.
"""

import argparse
import json
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from statistics import median, quantiles
from typing import Any

from sites import PLAYERS, add_history, add_release_argument, installed, scratch_database, serving, versions

WAVE, WAVES, LARGE_REROLLS = 10_000, 3, 20
TARGETS_MS = dict.fromkeys(["10-player lobby", "Substitute", "Reroll", "Reading a lobby"], 30)
TARGETS_MS |= {"Any queue call": 30, "10-player result": 100, "Reroll of 40 newcomers": 500}


class Client:
    """It keeps the milliseconds that each call took, under the labels that the call was given."""

    def __init__(self, port: int, key: str) -> None:
        self.port, self.key, self.random = port, key, Random(1)
        self.connection = HTTPConnection("127.0.0.1", port)
        self.timings: dict[str, list[float]] = defaultdict(list)

    def send(self, path: str, body: object, *labels: str) -> Any:
        start, headers = time.perf_counter(), {"Authorization": f"Bearer {self.key}"}
        sent = None if body is None else json.dumps(body)
        self.connection.request("POST" if sent else "GET", path, sent, headers)
        answer = self.connection.getresponse()
        content = answer.read()
        for label in labels:
            self.timings[label].append((time.perf_counter() - start) * 1000)
        if answer.status != 200:
            sys.exit(f"{path} answered {answer.status}: {content!r}")
        return body and json.loads(content)

    def some_players(self, count: int) -> list[str]:
        return [f"sim-{player:04}" for player in self.random.sample(range(1, PLAYERS + 1), count)]


@contextmanager
def running_site(checkout: Path, options: argparse.Namespace) -> Iterator[Client]:
    with scratch_database(options.postgres) as database, installed(database, checkout) as site:
        add_history(site, options.history)
        if checkout != options.release:
            site.run("add_queue", "evening", "--side-size", 5)
        key = site.run("create_api_key", "benchmark").strip()
        with serving(site) as port:
            yield Client(port, key)


def play_a_lobby(client: Client, number: int) -> None:
    match = {"match_id": f"benchmark-{number:06}", "mode": "dominion"}
    lobby, (bench, *solos) = f"/api/v1/lobbies/{match['match_id']}", client.some_players(11)
    client.send("/healthz", None, "/healthz, for scale")
    sides = client.send("/api/v1/lobbies", match | {"parties": [[solo] for solo in solos]}, "10-player lobby")
    client.send(f"{lobby}/substitute", {"out": sides["team_1"][0], "in": bench}, "Substitute")
    sides = client.send(f"{lobby}/reroll", {"attempt": 1}, "Reroll")
    client.send(lobby, None, "Reading a lobby")
    players = [
        {"player_id": player, "team": team, "result": result}
        | {"exiles": client.random.randrange(15), "damage": 900}
        for team, result in ((1, "win"), (2, "loss"))
        for player in sides[f"team_{team}"]
    ]
    scoreboard = match | {"played_at": time.time(), "players": players}
    if (status := client.send("/api/v1/results", scoreboard, "10-player result")["status"]) != "accepted":
        sys.exit(f"A result was {status}.")


def play_a_pickup(client: Client) -> None:
    """A game takes eleven sign-ups, of which the last starts it, one departure and two looks."""

    def call(label: str, verb: str, **body: object) -> Any:
        sent = body | {"queue": "evening", "request_id": client.random.getrandbits(60)}
        return client.send(f"/api/v1/pickups/{verb}", sent, label, "Any queue call")

    leaver, *players, last = client.some_players(11)
    call("Sign-up", "add", player_id=leaver)
    call("Leaving a queue", "remove", player_id=leaver)
    for player in players:
        call("Sign-up", "add", player_id=player)
    call("A queue's status", "status")
    started = call("The sign-up that starts a 5v5", "add", player_id=last)
    call("A queue's status", "status")
    client.send(f"/api/v1/lobbies/{started['match_id']}/result", {"winner": 1})


def reroll_a_large_lobby(client: Client) -> None:
    """Newcomers are all rated alike, so every split ties."""
    solos = [[f"newcomer-{number}"] for number in range(40)]
    client.send("/api/v1/lobbies", {"match_id": "large", "mode": "dominion", "parties": solos})
    for attempt in range(1, LARGE_REROLLS + 1):
        client.send("/api/v1/lobbies/large/reroll", {"attempt": attempt}, "Reroll of 40 newcomers")


def form_a_wave(client: Client, number: int) -> None:
    """Times lobbies while the largest wave is formed, most of whose players are new."""
    ids = (f"sim-{player:04}" if player <= PLAYERS else f"{number}-{player}" for player in range(1, WAVE + 1))
    wave = {"wave_id": f"wave-{number}", "mode": "dominion", "tickets": [{"party": [id_]} for id_ in ids]}
    other, lobby = Client(client.port, client.key), {"mode": "dominion", "parties": [["a"], ["b"]]}
    client.connection.close()  # The server may have dropped it while it was idle.
    with ThreadPoolExecutor() as pool, closing(other.connection):
        forming = pool.submit(client.send, "/api/v1/waves", wave, f"A wave of {WAVE:,}")
        while not forming.done():
            match_id = f"meanwhile-{number}-{len(other.timings['lobby'])}"
            other.send("/api/v1/lobbies", lobby | {"match_id": match_id}, "lobby")
            time.sleep(0.1)
    forming.result()
    client.timings["The slowest lobby during a wave"].append(max(other.timings["lobby"]))


def show(clients: dict[str, Client]) -> None:
    headings = ["Median, and 95% under", *clients, "Target"]
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for label in clients["Now"].timings:
        cells = [_speed_of(client.timings[label]) for client in clients.values()]
        target = f"{TARGETS_MS[label]} ms" if label in TARGETS_MS else ""
        print(f"| {label} | {' | '.join(cells)} | {target} |")


def _speed_of(times: list[float]) -> str:
    if not times:
        return ""
    return f"{median(times):.1f} and {quantiles(times, n=20, method='inclusive')[-1]:.1f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--history", type=int, default=10_000)
    parser.add_argument("--requests", type=int, default=500)
    parser.add_argument("--postgres", metavar="URL", default="", help="for a user who may create databases")
    add_release_argument(parser)
    options = parser.parse_args()
    with ExitStack() as stack:
        clients = {
            version: stack.enter_context(running_site(checkout, options))
            for version, checkout in versions(options).items()
        }
        for number in range(options.requests):
            for client in clients.values():
                play_a_lobby(client, number)
        for _ in range(options.requests // 5):
            play_a_pickup(clients["Now"])
        for client in clients.values():
            client.connection.close()
            reroll_a_large_lobby(client)
        for number in range(WAVES):
            for client in clients.values():
                form_a_wave(client, number)
    show(clients)


if __name__ == "__main__":
    main()
