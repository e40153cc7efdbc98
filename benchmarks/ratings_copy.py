"""Times the example client as it copies the ratings over real HTTP, from a site of simulated players.

Usage: python benchmarks/ratings_copy.py [--players N] [--database-url URL_OF_AN_EMPTY_DATABASE]
"""

import argparse
import runpy
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median, quantiles

from api import Installation, installed, serving

CLIENT = runpy.run_path(str(Path(__file__).parents[1] / "docs/examples/game_server.py"))["Client"]
CALLS = 200


def milliseconds_of(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def add_players(site: Installation, players: int) -> None:
    """Each has played one simulated 5v5."""
    rows = (
        f"m{n // 10},{1_750_000_000 + n // 10 * 60},dominion,sim-{n},{1 + n % 2},{('win', 'loss')[n % 2]}\n"
        for n in range(players)
    )
    matches = site.folder / "matches.csv"
    matches.write_text("match_id,played_at,mode,player_id,team,result\n" + "".join(rows))
    site.run("import_matches", matches)
    site.run("inflate_rd")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=100_000)
    parser.add_argument("--database-url", default="")
    asked = parser.parse_args()
    with installed(asked.database_url) as site, tempfile.TemporaryDirectory() as folder:
        add_players(site, asked.players)
        key = site.run("create_api_key", "benchmark", "--powers", "ratings").strip()
        with serving(site) as port:
            client = CLIENT(f"http://127.0.0.1:{port}", key, Path(folder), ratings=Path(folder, "ratings"))
            first = milliseconds_of(client.refresh_ratings)
            print(f"A first copy of {len(client.ratings_in('dominion')):,} players: {first / 1000:.1f} s")
            times = [milliseconds_of(client.refresh_ratings) for _ in range(CALLS)]
            slowest = quantiles(times, n=20)[-1]
            print(f"A call that finds no change: median {median(times):.1f} ms, 95% under {slowest:.1f} ms")


if __name__ == "__main__":
    main()
