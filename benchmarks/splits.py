"""Times the exact closest split, with the runners-up that a decision record holds, on random lobbies.

It counts processor time, so that other work on the machine matters less.
Usage: python benchmarks/splits.py [--lobbies N] [PLAYERS ...]
"""

import argparse
from random import Random
from statistics import median
from time import process_time

from matchmaking.core.decisions import RUNNERS_UP, decide
from matchmaking.core.parties import Member, Party
from matchmaking.core.preferences import Wishes, count_teammates
from matchmaking.core.rules import BalanceRules
from matchmaking.core.splits import closest_splits
from ratings.core.rules import PUBLISHED

PARTY_SIZES = {"Solos": [1], "Mixed parties": [1, 1, 1, 1, 2, 2, 3]}


def random_lobby(players: int, sizes: list[int], random: Random) -> list[Party]:
    waiting = [Member(key, random.gauss(1000, 170), 80) for key in range(players)]
    parties = []
    while waiting:
        size = random.choice(sizes)
        parties.append(tuple(waiting[:size]))
        del waiting[:size]
    return parties


def milliseconds_to_split(parties: list[Party]) -> float:
    started = process_time()
    closest_splits(parties, 1 + RUNNERS_UP)
    return 1000 * (process_time() - started)


def milliseconds_with_every_option(parties: list[Party]) -> float:
    """The windows are wide enough to hold every split, which is the slowest case."""
    keys = [member.player for party in parties for member in party]
    wishes = Wishes([(0, 1), (2, 3)], count_teammates([keys[::2], keys[1::2]]))
    started = process_time()
    decide(parties, "", PUBLISHED, BalanceRules(variety_within=1000, spread_within=1000), wishes=wishes)
    return 1000 * (process_time() - started)


def milliseconds_with_spread(parties: list[Party]) -> float:
    started = process_time()
    decide(parties, "", PUBLISHED, BalanceRules(spread_within=1000))
    return 1000 * (process_time() - started)


def milliseconds_to_reroll(parties: list[Party]) -> float:
    had = [decide(parties, "", PUBLISHED, BalanceRules()).chosen.team_1]
    started = process_time()
    decide(parties, "", PUBLISHED, BalanceRules(), wishes=Wishes(had=had))
    return 1000 * (process_time() - started)


def with_few_ratings(parties: list[Party], ratings: list[float], random: Random) -> list[Party]:
    """Newcomers share a rating, so very many of their splits tie."""
    return [tuple(member._replace(rating=random.choice(ratings)) for member in party) for party in parties]


def report(label: str, times: list[float]) -> None:
    print(f"{label}: median {median(times):.2f} ms, worst {max(times):.2f} ms")


FEW_RATINGS = {
    "one rating": [1000.0],
    "two ratings": [1000.0, 1078.8],
    "three ratings": [921.2, 1000.0, 1078.8],
}
WAYS = {
    "closest": milliseconds_to_split,
    "every option": milliseconds_with_every_option,
    "spread alone": milliseconds_with_spread,
    "reroll": milliseconds_to_reroll,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("players", nargs="*", type=int, default=[10, 20, 32, 40])
    parser.add_argument("--lobbies", type=int, default=21)
    options = parser.parse_args()
    for label, sizes in PARTY_SIZES.items():
        for players in options.players:
            lobbies = [random_lobby(players, sizes, Random(seed)) for seed in range(options.lobbies)]
            for way, timed in WAYS.items():
                report(f"{label}, {players} players, {way}", list(map(timed, lobbies)))
            for kind, ratings in FEW_RATINGS.items():
                tied = [with_few_ratings(lobby, ratings, Random(seed)) for seed, lobby in enumerate(lobbies)]
                report(
                    f"{label}, {players} players, reroll with {kind}", list(map(milliseconds_to_reroll, tied))
                )


if __name__ == "__main__":
    main()
