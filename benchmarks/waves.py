"""Times the forming of one wave, with every lobby's decision record, on simulated queues.

It counts processor time, so that other work on the machine matters less.
Usage: python benchmarks/waves.py [--side-size N] [--runs N] [PLAYERS ...]
"""

import argparse
from random import Random
from statistics import median
from time import process_time

from matchmaking.core.queue_wave import form_wave
from matchmaking.core.queue_wave.comparison import Traffic, simulated_queue
from ratings.core.rules import PUBLISHED

QUEUES = {"Solos": 0, "Mixed parties": Traffic().party_percent}


def seconds_to_form(players: int, traffic: Traffic, seed: int) -> float:
    queue = simulated_queue(players, traffic, Random(seed))
    started = process_time()
    form_wave("benchmark", queue, traffic.side_size, PUBLISHED)
    return process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("players", nargs="*", type=int, default=[1_000, 10_000, 100_000])
    parser.add_argument("--side-size", type=int, default=5)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    for label, party_percent in QUEUES.items():
        traffic, before = Traffic(side_size=options.side_size, party_percent=party_percent), None
        for players in options.players:
            seconds = median(seconds_to_form(players, traffic, seed) for seed in range(options.runs))
            growth = f", {seconds / before:.1f} times the row above" if before else ""
            print(f"{label:<14} {players:>7,} players: {seconds:.3f} s{growth}")
            before = seconds


if __name__ == "__main__":
    main()
