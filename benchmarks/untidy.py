"""Sends a matches file to a real `serve`, with a tenth of its results made untidy in ways that are not
rated, and compares the ratings with those from importing the file.

Usage: python benchmarks/untidy.py FILE    (a CSV file in UTF-8, with times that have an offset)
"""

import csv
import json
import sys
from collections import Counter
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from typing import Any

from more_itertools import map_reduce
from sites import installed, serving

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


def send_all(bodies: list[Body], port: int, key: str) -> Counter[str]:
    connection, random = HTTPConnection("127.0.0.1", port), Random(1)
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
    with installed() as clean_site, installed() as served_site:
        clean_site.run("import_matches", file)
        key = served_site.run("create_api_key", "benchmark").strip()
        with serving(served_site) as port:
            outcomes = send_all(bodies_in(file), port, key)
            served_site.run("verify")  # It first rates whatever came out of order.
        clean, served = figures(clean_site.run(*EXPORT)), figures(served_site.run(*EXPORT))
    for outcome, count in sorted(outcomes.items()):
        print(f"{count:>6,}  {outcome}")
    if served != clean:
        sys.exit("The ratings differ from the clean file's.")
    print(f"All {len(clean):,} players have the same rating, RD and volatility as from the clean file.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
