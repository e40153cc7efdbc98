"""How soon each model places a newcomer, and how fair its lobbies really are, on simulated players.

Usage: python benchmarks/placement.py [--matches N] [--seeds N]

Each model runs its own community, with the same players and lobbies, and picks the sides by its own ratings.
The simulated game is not any model's own: skill is fixed but for early learning, the mean skill of a side
decides through a logistic curve, and stats are log-normal.
"""

import argparse
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from math import exp, sqrt
from random import Random
from statistics import fmean, stdev
from typing import NamedTuple

from matchmaking.core.parties import Member, members
from matchmaking.core.splits import closest_splits
from ratings.core.batches import Batch
from ratings.core.engine import Engine
from ratings.core.records import TEAM_MODES, Appearance, MatchRecord, Standing
from ratings.core.rules import PUBLISHED, Rules
from ratings.core.seeding import origins_for
from ratings.core.team_skill import QUEUE_SKILL, TEAM_SKILL, TeamSkillRules

MODELS: dict[str, Rules | TeamSkillRules] = {
    "Published": PUBLISHED,
    "queue_skill": QUEUE_SKILL,
    "team_skill": TEAM_SKILL,
}
COMMUNITY, LOBBY_SIZES = 60, (4, 6, 8, 10)
MATCHES_PER_ARRIVAL, MATCHES_PER_DAY = 25, 10
SKILL_SPREAD, ROOM_TO_IMPROVE, MATCHES_TO_LEARN = 170, 120, 30
POINTS_PER_LOGIT, POINTS_PER_FORM, STAT_NOISE = 150, 500, 0.3
FOLLOWED_FOR, REPORTED_AFTER, PLACED_WITHIN = 60, (1, 5, 20, 60), (20, 10)
FIRST_DAY = datetime(2025, 1, 1, tzinfo=UTC)


@dataclass
class Player:
    key: int
    peak_skill: float
    matches: int = 0

    @property
    def skill(self) -> float:
        return self.peak_skill - ROOM_TO_IMPROVE * exp(-self.matches / MATCHES_TO_LEARN)


class Ladder:
    """One model's standings."""

    def __init__(self, rules: Rules | TeamSkillRules) -> None:
        self._engine = Engine(rules, origins_for(rules, {}))

    def standing(self, player: int, mode: str) -> Standing:
        return self._engine.standing(player, pool=self._engine.model.pool_for(mode))

    def learn(self, match: MatchRecord) -> None:
        self._engine.play(Batch.of([match]), with_lines=False)


class Run(NamedTuple):
    misplacements: dict[int, list[float]]  # by the number of matches that a newcomer has played
    gaps: list[float]
    random_gaps: list[float]


def simulate(rules: Rules | TeamSkillRules, matches: int, seed: int) -> Run:
    """The first third of the matches settles the founders' ratings, and is not measured."""
    random, ladder, run = Random(seed), Ladder(rules), Run(defaultdict(list), [], [])
    community = [Player(-key, random.gauss(1000, SKILL_SPREAD)) for key in range(COMMUNITY)]
    settled = matches // 3
    for number in range(1, matches + 1):
        if number % MATCHES_PER_ARRIVAL == 0:  # a newcomer's key is the match at which they arrive
            community[random.randrange(COMMUNITY)] = Player(number, random.gauss(1000, SKILL_SPREAD))
        lobby, mode = random.sample(community, random.choice(LOBBY_SIZES)), random.choice(sorted(TEAM_MODES))
        sides = balance(lobby, ladder, mode)
        if number > settled:
            run.gaps.append(abs(true_lead(sides)))
            run.random_gaps.append(abs(true_lead([lobby[::2], lobby[1::2]])))
        ladder.learn(play(number, mode, sides, random))
        for player in lobby:
            player.matches += 1
            if player.key > settled and player.matches <= FOLLOWED_FOR:
                run.misplacements[player.matches].append(misplacement(player, community, ladder))
    return run


def balance(lobby: Sequence[Player], ladder: Ladder, mode: str) -> list[list[Player]]:
    parties = [(Member(seat, *ladder.standing(player.key, mode)[:2]),) for seat, player in enumerate(lobby)]
    return [[lobby[member.player] for member in members(side)] for side in closest_splits(parties)[0]]


def true_lead(sides: Sequence[Sequence[Player]]) -> float:
    return fmean(player.skill for player in sides[0]) - fmean(player.skill for player in sides[1])


def play(number: int, mode: str, sides: Sequence[Sequence[Player]], random: Random) -> MatchRecord:
    winner = 1 if random.random() < 1 / (1 + exp(-true_lead(sides) / POINTS_PER_LOGIT)) else 2
    lobby_skill = fmean(player.skill for side in sides for player in side)

    def appearance(player: Player, team: int) -> Appearance:
        form = exp((player.skill - lobby_skill) / POINTS_PER_FORM)
        exiles, assists, times_exiled, damage = (
            round(typical * random.lognormvariate(0, STAT_NOISE))
            for typical in (7 * form, 3, 7 / form, 1600 * form)
        )
        return Appearance(player.key, team, None, exiles, assists, times_exiled, damage)

    humans = tuple(appearance(player, team) for team, side in enumerate(sides, 1) for player in side)
    played_at = FIRST_DAY + timedelta(days=number / MATCHES_PER_DAY)
    return MatchRecord(number, str(number), played_at, mode, winner, humans)


def misplacement(player: Player, community: Sequence[Player], ladder: Ladder) -> float:
    """Percentile points between the player's place by rating and by skill. Places ignore a model's scale."""
    true_place = bisect(sorted(other.skill for other in community), player.skill)
    misses = []
    for mode in sorted(TEAM_MODES):
        ratings = sorted(ladder.standing(other.key, mode).rating for other in community)
        misses.append(abs(bisect(ratings, ladder.standing(player.key, mode).rating) - true_place))
    return 100 * fmean(misses) / len(community)


def matches_to_place(misses: dict[int, float], within: float) -> str:
    placed = [played for played, miss in misses.items() if miss <= within]
    return str(placed[0]) if placed else f"over {max(misses, default=0)}"


def summary(runs: Sequence[Run]) -> list[str]:
    misses = {
        played: fmean(found)
        for played in range(1, FOLLOWED_FOR + 1)
        if (found := [miss for run in runs for miss in run.misplacements[played]])
    }
    gaps = [fmean(run.gaps) for run in runs]
    return [
        *(matches_to_place(misses, within) for within in PLACED_WITHIN),
        *(f"{misses[played]:.1f}" if played in misses else "" for played in REPORTED_AFTER),
        f"{fmean(gaps):.1f} ± {stdev(gaps) / sqrt(len(gaps)):.1f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=3000)
    parser.add_argument("--seeds", type=int, default=6)
    options = parser.parse_args()
    if options.seeds < 2 or options.matches < 100:
        parser.error("use at least 2 seeds and 100 matches")

    to_place = (f"Matches to within {points}" for points in PLACED_WITHIN)
    headings = ["Model", *to_place, *(f"Off after {n}" for n in REPORTED_AFTER), "True gap"]
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for name, rules in MODELS.items():
        runs = [simulate(rules, options.matches, seed) for seed in range(options.seeds)]
        print(f"| {' | '.join([name, *summary(runs)])} |", flush=True)
    newcomers = sum(len(run.misplacements[1]) for run in runs)
    random_gap = fmean(gap for run in runs for gap in run.random_gaps)
    print(f"\nSimulated: {newcomers} newcomers. Random sides have a true gap of {random_gap:.1f}.")


if __name__ == "__main__":
    main()
