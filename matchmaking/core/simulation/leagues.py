"""Simulated leagues whose advantages are known, because they were planted.

A result is drawn from the sides' true mean skills plus the planted points, on the published scale. Nobody
is told the skills, so the ratings have to learn them as they would in a real league.
"""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from math import exp
from random import Random
from statistics import fmean
from typing import NamedTuple

from matchmaking.core.parties import Member
from matchmaking.core.splits import closest_splits
from ratings.core.batches import Batch
from ratings.core.engine import Engine
from ratings.core.records import SIDES, Appearance, MatchRecord, Mode
from ratings.core.rules import PUBLISHED
from ratings.core.seeding import Origins

FIRST_MATCH, BETWEEN_MATCHES = datetime(2025, 1, 1, 20, tzinfo=UTC), timedelta(hours=12)
SKILL_SPREAD = 150


class League(NamedTuple):
    # These are the planted points, as `core.advantages` defines them. `sides` also lists the modes.
    missing_player: float = 0.0
    party: float = 0.0
    sides: Mapping[str, float] = {Mode.DOMINION: 0.0}
    late_joiner: float = 0.0
    leaver: float = 0.0

    players: int = 30
    lobby_sizes: tuple[int, ...] = (3, 4, 5, 6, 7, 8, 9, 10)
    # These are the chances that a player brings friends, and that a match has a late joiner or a leaver.
    party_share: float = 0.25
    late_share: float = 0.2
    leaver_share: float = 0.2
    # If not, a party is of whoever happens to be there.
    has_fixed_friends: bool = False
    # If not, the sides are as even in numbers, but otherwise by chance.
    is_balanced: bool = False

    def play(self, matches: int, seed: int) -> Iterator[MatchRecord]:
        random, engine = Random(seed), Engine(PUBLISHED, Origins(PUBLISHED, {}))
        skills = {player: random.gauss(0, SKILL_SPREAD) for player in range(1, self.players + 1)}
        for number in range(1, matches + 1):
            humans, mode = self._seated(random, engine), random.choice(list(self.sides))
            first, second = (self._strength([h for h in humans if h.team == side], skills) for side in SIDES)
            chance = 1 / (1 + exp(-(first - second + self.sides[mode]) / PUBLISHED.scale))
            at, winner = FIRST_MATCH + number * BETWEEN_MATCHES, 1 if random.random() < chance else 2
            match = MatchRecord(number, f"sim-m{number:07}", at, mode, winner, tuple(humans))
            if self.is_balanced:
                engine.play(Batch.of([match]), with_lines=False)
            yield match

    def _seated(self, random: Random, engine: Engine) -> list[Appearance]:
        free = random.sample(range(1, self.players + 1), self.players)
        parties = self._gather(free, random)
        if self.is_balanced:
            rated = [tuple(Member(p, engine.standing(p).rating, 0) for p in party) for party in parties]
            sides = [[[member.player for member in party] for party in s] for s in closest_splits(rated)[0]]
        else:
            sides = [[], []]
            for party in sorted(parties, key=len, reverse=True):
                min(sides, key=lambda side: sum(map(len, side))).append(party)
        random.shuffle(sides)
        humans = [
            Appearance(player, team, party[0] if len(party) > 1 else None)
            for team, side in zip(SIDES, sides, strict=True)
            for party in side
            for player in party
        ]
        if random.random() < self.leaver_share:
            seat = random.randrange(len(humans))
            humans[seat] = humans[seat]._replace(left=True)
        if random.random() < self.late_share:
            shorter = min(random.sample(SIDES, 2), key=lambda side: sum(h.team == side for h in humans))
            humans.append(Appearance(free.pop(), shorter, joined_late=True))
        return humans

    def _gather(self, free: list[int], random: Random) -> list[list[int]]:
        """Takes the lobby's players out of `free`."""
        size, parties = random.choice(self.lobby_sizes), list[list[int]]()
        while room := size - sum(map(len, parties)):
            party = [free.pop()]
            if random.random() < self.party_share:
                circle = [p for p in free if not self.has_fixed_friends or p // 3 == party[0] // 3]
                party += circle[: min(random.choice([1, 1, 2]), room - 1, size - 2)]
                free[:] = [player for player in free if player not in party]
            parties.append(party)
        return parties

    def _strength(self, side: list[Appearance], skills: Mapping[int, float]) -> float:
        teammates = [sum(h.party == other.party for other in side) - 1 if h.party else 0 for h in side]
        return (
            fmean(skills[human.player] for human in side)
            + self.missing_player * sum(not human.joined_late for human in side)
            + self.party * fmean(teammates)
            - self.late_joiner * sum(human.joined_late for human in side)
            - self.leaver * sum(human.left for human in side)
        )
