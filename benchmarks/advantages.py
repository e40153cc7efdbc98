"""Checks the advantages and the credits, on simulated leagues and on real records.

Usage: python benchmarks/advantages.py [--leagues N] [--choose] [FILE ...]

With no file, it counts how often an interval holds a planted value, and how often a league with no advantage
is offered a credit. With files, it fits credits on the first 60% of each and scores them on the rest. A file
is anything that `import_matches` reads as it is, or a PUBobot2 dump. Put a sheet's options after its path,
in the same quotes: "club.csv --guess --mode dominion".

`--choose` compares rules for enough evidence, on simulated leagues with seeds that nothing else uses. Of the
rules that offer a credit to at most 1 in 10 leagues with no advantage, and that make at most 1 in 20 of all
leagues worse by over 0.002, the one with the best mean gain in log loss is taken.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path
from random import Random
from statistics import fmean

import numpy as np

from matchmaking.core.advantages import Caution, Kind, games_in, measure, supported_credits
from matchmaking.core.simulation.leagues import League
from ratings.core.batches import Batch, batches_of
from ratings.core.fitting import History, training_size
from ratings.core.ledger import Array
from ratings.core.records import TEAM_MODES
from ratings.core.rules import PUBLISHED

PLANTED = League(missing_player=130, party=40, sides={"dominion": -80}, late_joiner=-90, leaver=100)
THREE_MODES = {str(mode): 0.0 for mode in sorted(TEAM_MODES)}
CAUTIONS = [Caution(*pair) for pair in product((0.2, 0.1, 0.05, 0.01), (1.0, 2.0, 4.0, 8.0, 16.0))]
HARM = 0.002


def games_of(league: League, matches: int, seed: int) -> Array:
    return games_in(History(batches_of(league.play(matches, seed))).rated(PUBLISHED), PUBLISHED)


def check_intervals(leagues: int) -> None:
    print(f"| Planted, in {leagues} leagues | {' | '.join(Kind)} |\n|---|---|---|---|---|---|")
    for label, league, matches in (
        ("200 games", PLANTED, 200),
        ("1,000 games", PLANTED, 1000),
        ("400 games, balanced sides", PLANTED._replace(is_balanced=True), 400),
        ("400 games, fixed friends", PLANTED._replace(has_fixed_friends=True), 400),
    ):
        planted, held = league._asdict() | {"side_1": league.sides["dominion"]}, defaultdict(list)
        for seed in range(leagues):
            for kind, found in measure(games_of(league, matches, seed)).overall.items():
                if found.is_known:
                    held[kind].append(found.low <= planted[kind] <= found.high)
        print(f"| {label} | {' | '.join(f'{fmean(held[kind]):.1%}' for kind in Kind)} |", flush=True)


def check_false_alarms(leagues: int) -> None:
    print("\n| No advantage | Offered no credit |\n|---|---|")
    for label, league, matches in (
        ("200 games, one mode", League(), 200),
        ("1,000 games, three modes", League(sides=THREE_MODES), 1000),
    ):
        quiet = sum(not supported_credits(measure(games_of(league, matches, n))) for n in range(leagues))
        print(f"| {label} | {quiet} of {leagues} |", flush=True)


def choose(leagues: int) -> None:
    """Half of the leagues have no advantage. In the rest, each is absent, small or large."""
    gains: dict[Caution, list[float]] = defaultdict(list)
    alarms: dict[Caution, list[bool]] = defaultdict(list)
    for seed in range(10**6, 10**6 + leagues):
        random, has_none = Random(seed), seed % 2 == 0
        missing, party, *sides = (0 if has_none else random.choice([0, 0, 30, 60, 150]) for _ in range(5))
        modes = dict(list(zip(THREE_MODES, sides, strict=True))[: random.choice([1, 1, 3])])
        league = League(missing, party / 2, modes, late_joiner=-0.8 * missing, leaver=0.8 * missing)
        records = list(league.play(random.choice([150, 300, 600, 1500]), seed))
        batch, seen = Batch.of(records), training_size(len(records))
        games = games_in(History([batch]).rated(PUBLISHED), PUBLISHED)
        found, sign = measure(games[:seen]), np.where(games["winner"] == 1, 1, -1)
        for caution in CAUTIONS:
            credits = supported_credits(found, caution=caution)
            credited = games["log_odds"] + games["per_point"] * credits.head_starts(batch)
            plain, better = (np.logaddexp(0, -sign * odds)[seen:] for odds in (games["log_odds"], credited))
            gains[caution].append(plain.mean() - better.mean())
            alarms[caution] += [bool(credits)] * has_none
    print("| Level | Pull | False alarms | Made worse | Mean gain |\n|---|---|---|---|---|")
    harmed = {caution: fmean(gain < -HARM for gain in gains[caution]) for caution in CAUTIONS}
    for caution in CAUTIONS:
        figures = f"{fmean(alarms[caution]):.1%} | {harmed[caution]:.1%} | {fmean(gains[caution]):.5f}"
        print(f"| {caution.false_alarms} | {caution.pull} | {figures} |")
    safe = [caution for caution in CAUTIONS if fmean(alarms[caution]) <= 0.1 and harmed[caution] <= 0.05]
    print(f"\nTake {max(safe, key=lambda caution: fmean(gains[caution]))}.")


def score_file(argument: str) -> str:
    """Uses the product's own commands, on a site of its own."""
    path, *options = [argument] if Path(argument).exists() else shlex.split(argument)
    with tempfile.TemporaryDirectory() as folder:

        def run(*command: str) -> str:
            site = os.environ | {"ELEFRAC_DATA_DIR": folder, "DATABASE_URL": ""}
            done = subprocess.run(
                [sys.executable, "-m", "elefrac_admin", *command], env=site, capture_output=True, text=True
            )
            return done.stdout if done.returncode == 0 else sys.exit(f"{path}: {done.stderr}")

        run("migrate")
        run("import_pubobot" if Path(path).is_dir() else "import_matches", path, *options)
        models = json.loads(run("compare_models", "--json"))
    plain, credited = models["published"], models["published_with_credits"]
    scores = f"{plain['log_loss']:.4f} | {credited['log_loss']:.4f} | {credited['difference']:+.4f}"
    credits = ", ".join(f"{name} {value}" for name, value in credited["credits"].items() if value)
    return f"| {Path(path).name} | {plain['matches']:,} | {scores} | {credits or 'None'} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", metavar="FILE")
    parser.add_argument("--leagues", type=int, default=300)
    parser.add_argument("--choose", action="store_true", help="compare rules for enough evidence")
    options = parser.parse_args()
    if options.choose:
        choose(options.leagues)
    elif options.files:
        print("| Records | Scored | Published | With credits | Change | Credits |\n|---|---|---|---|---|---|")
        for file in options.files:
            print(score_file(file), flush=True)
    else:
        check_intervals(options.leagues)
        check_false_alarms(options.leagues)


if __name__ == "__main__":
    main()
