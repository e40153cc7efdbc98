"""Times Discord's interactions over real HTTP, on a throwaway site with a simulated history.

The second half runs during an import and a recalculation.

Usage: python benchmarks/discord.py [--history N] [--games N] [--database-url URL_OF_AN_EMPTY_DATABASE]
"""

import argparse
import json
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from random import Random
from statistics import median, quantiles
from threading import Thread
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sites import free_port, installed, serving

PLAYERS, FIRST_ID, GUILD, CHANNEL = 2000, 10**17, "1", "2"
REPORTERS = count(PLAYERS // 2)
KEY, IDS = Ed25519PrivateKey.generate(), count(FIRST_ID)


class Discord(BaseHTTPRequestHandler):
    """It takes every request."""

    def answer(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"] or 0))
        app = {"id": str(next(IDS)), "verify_key": KEY.public_key().public_bytes_raw().hex()}
        content = json.dumps([] if "/guilds/" in self.path else app).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = answer

    def log_message(self, *args: Any) -> None:
        pass


def play(port: int, go_on: Callable[[int], bool]) -> dict[str, list[float]]:
    """Plays 5v5 games, and returns the milliseconds that each kind of answer took."""
    connection, random = HTTPConnection("127.0.0.1", port), Random(1)
    timings: dict[str, list[float]] = defaultdict(list)

    def send(label: str, player: int, name: str, **options: str) -> None:
        data = {"name": name, "options": [{"name": key, "value": value} for key, value in options.items()]}
        member = {"user": {"id": str(FIRST_ID + player)}}
        sent = {"id": str(next(IDS)), "type": 2, "token": "t", "data": data, "member": member}
        body, now = json.dumps(sent | {"guild_id": GUILD, "channel_id": CHANNEL}), str(int(time.time()))
        signed = {"X-Signature-Ed25519": KEY.sign((now + body).encode()).hex(), "X-Signature-Timestamp": now}
        start = time.perf_counter()
        connection.request("POST", "/discord/interactions", body, signed)
        answer = json.load(connection.getresponse())
        for kind in (label, "Any", *(["Those that were put off"] if answer["type"] == 5 else [])):
            timings[kind].append((time.perf_counter() - start) * 1000)
        time.sleep(0.05)

    for number in count():
        if not go_on(number):
            break
        # Whoever reports has played no other game, so they are not asked which one they mean.
        players, last = random.sample(range(1, PLAYERS // 2), 9), next(REPORTERS)
        for player in players:
            send("/add", player, "add")
        send("/who", last, "who")
        send("The /add that starts a 5v5", last, "add")
        send("/report, which rates it", last, "report", result="lost")
        send("/stats", last, "stats")
        if number % 10 == 0:
            send("/top", last, "top", period="ever")
    return timings


def show(title: str, timings: dict[str, list[float]]) -> None:
    print(f"\n| {title} | Count | Median | 95% under | Slowest |\n|---|---|---|---|---|")
    for label, times in timings.items():
        most = quantiles(times, n=20, method="inclusive")[-1] if len(times) > 1 else times[0]
        print(f"| {label} | {len(times)} | {median(times):.0f} ms | {most:.0f} ms | {max(times):.0f} ms |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--history", type=int, default=100_000)
    parser.add_argument("--games", type=int, default=40)
    parser.add_argument("--database-url", default="")
    options = parser.parse_args()
    with installed(options.database_url) as site, ThreadingHTTPServer(("127.0.0.1", 0), Discord) as discord:
        Thread(target=discord.serve_forever, daemon=True).start()
        site.env.update(
            no_proxy="127.0.0.1",
            ELEFRAC_DISCORD_TOKEN="simulated",
            ELEFRAC_DISCORD_API=f"http://127.0.0.1:{discord.server_port}",
        )
        players, matches, more = (site.folder / f"{name}.csv" for name in ("players", "matches", "more"))
        rows = (f"sim-{player:04},{FIRST_ID + player}\n" for player in range(1, PLAYERS + 1))
        players.write_text("player_id,discord_id\n" + "".join(rows))
        matches.write_text(site.run("simulate", "--players", PLAYERS, "--matches", options.history))
        other = site.run("simulate", "--players", PLAYERS, "--matches", options.history // 5, "--seed", 2)
        more.write_text(other.replace("\nsim-", "\nmore-"))
        for arguments in (["import_matches", matches], ["import_players", players], ["inflate_rd"]):
            site.run(*arguments)
        port = free_port()
        site.run("connect_discord", f"http://127.0.0.1:{port}", "--guild", GUILD)
        site.run("add_queue", "5v5", "--side-size", 5, "--channel", CHANNEL)
        with serving(site, port, seconds_to_settle=30):
            show("On a quiet site", play(port, lambda number: number < options.games))
            with ThreadPoolExecutor() as pool:
                jobs = [pool.submit(site.run, "import_matches", more), pool.submit(site.run, "recalculate")]
                busy = play(port, lambda _: not all(job.done() for job in jobs))
            for job in jobs:
                job.result()
            show("During an import and a recalculation", busy)


if __name__ == "__main__":
    main()
