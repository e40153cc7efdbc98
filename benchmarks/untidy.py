"""Sends a matches file to a real `serve`, with a tenth of its results made untidy in ways that are not
rated, and compares the ratings with those from importing the file.

Usage: python benchmarks/untidy.py FILE    (a CSV file in UTF-8, with times that have an offset)
"""

import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from typing import Any

from more_itertools import map_reduce

COMMAND = [sys.executable, "-m", "elefrac_admin"]
EXPORT = ("export_ratings", "--as-of", "2100-01-01")
UNTIDY_SHARE = 0.1
CUT_HERE = "<cut>"
ODD_NAMES = [" ", "\x1b[31mRed\x1b[0m", "\x07FF0000Red", "^1Red", f"Red{CUT_HERE}", "Red\ud83d", "Red" * 100]

Body = dict[str, Any]


def untidied(body: Body, random: Random) -> bytes:
    """With one flaw that must change no rating."""
    players = [dict(player) for player in body["players"]]
    someone, kills = random.choice(players), body.get("kills", [])
    match random.choice(["player_name", "class", "spectator", "kill"]):
        case "spectator":
            players.append({"player_id": "watcher", "team": random.choice(["Spectator", 0, 3])})
        case "kill":
            kills = [*kills, {"killed_at": "soon", "victim_id": someone["player_id"]}]
        case name:
            someone[name] = random.choice(ODD_NAMES)
    sent = json.dumps(body | {"players": players, "kills": kills}).encode()
    return sent.replace(CUT_HERE.encode(), "火".encode()[:2])


def bodies_in(file: Path) -> list[Body]:
    with file.open(encoding="utf-8-sig", newline="") as text:
        matches = map_reduce(csv.DictReader(text), lambda row: row["match_id"])
    return [
        {name: rows[0][name] for name in ("match_id", "played_at", "mode")} | {"players": rows}
        for rows in matches.values()
    ]


def site_in(folder: Path) -> tuple[dict[str, str], Callable[..., str]]:
    """Its environment, and a way to run its commands."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("ELEFRAC_", "CELERY_"))}
    env |= {"ELEFRAC_DATA_DIR": str(folder), "DATABASE_URL": ""}
    return env, lambda *arguments: subprocess.check_output([*COMMAND, *arguments], env=env, text=True)


def send_all(bodies: list[Body], address: str, key: str) -> Counter[str]:
    connection, random = HTTPConnection(address), Random(1)
    untidy = set(random.sample(range(len(bodies)), round(UNTIDY_SHARE * len(bodies))))
    outcomes: Counter[str] = Counter()
    for number, body in enumerate(bodies):
        sent = untidied(body, random) if number in untidy else json.dumps(body).encode()
        connection.request("POST", "/api/v1/results", sent, {"Authorization": f"Bearer {key}"})
        answer = json.load(connection.getresponse())
        kind = "untidy" if number in untidy else "tidy"
        outcomes[f"{kind}, {answer.get('status', 'refused')}, warned: {'warnings' in answer}"] += 1
    return outcomes


def figures(export: str) -> list[list[str]]:
    """Without the names, since some were changed."""
    return sorted([player_id, *rest] for player_id, _, *rest in csv.reader(export.splitlines()[1:]))


def main(file: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (_, on_clean), (env, on_served) = (site_in(Path(folder, name)) for name in ("clean", "served"))
        on_clean("import_matches", file)
        key = on_served("create_api_key", "benchmark").strip()
        serve = [*COMMAND, "serve", "--port", "0"]
        with subprocess.Popen(serve, env=env, stderr=subprocess.PIPE, text=True) as server:
            try:
                addresses = (re.search(r"http://([^/]+)", line) for line in server.stderr or ())
                outcomes = send_all(bodies_in(file), next(filter(None, addresses))[1], key)
                on_served("verify")  # it first rates whatever came out of order
            finally:
                server.terminate()
        clean, served = figures(on_clean(*EXPORT)), figures(on_served(*EXPORT))
    for outcome, count in sorted(outcomes.items()):
        print(f"{count:>6,}  {outcome}")
    if served != clean:
        sys.exit("The ratings differ from the clean file's.")
    print(f"All {len(clean):,} players have the same rating, RD and volatility as from the clean file.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
