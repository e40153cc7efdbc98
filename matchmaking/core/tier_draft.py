"""The tier draft, after Retrocycles' fortress pickups. It trades some balance for variety.

1. The four best are dealt at random into two pairs. Equal tiers are in random order.
2. Each round, the side ahead takes the lowest player left and the other the highest. Level sides
   both take the highest, side 1 first.
3. A draft whose totals are too far apart is made again, a bounded number of times.
"""

import hashlib
from collections import deque
from collections.abc import Mapping, Sequence
from enum import StrEnum
from random import Random
from typing import Any, NamedTuple

from matchmaking.core.parties import Member, Split
from ratings.core.records import SIDES
from ratings.core.tiers import DEFAULT_TIER, TIER_POINTS


class DraftRules(NamedTuple):
    too_far_apart: int = 3
    most_tries: int = 100


USUAL_DRAFT = DraftRules()


class Why(StrEnum):
    DEALT = "dealt"
    AHEAD = "ahead"
    BEHIND = "behind"
    LEVEL = "level"

    @property
    def label(self) -> str:
        return {
            Why.DEALT: "One of the best, dealt at random",
            Why.AHEAD: "The side was ahead, so it took the lowest left",
            Why.BEHIND: "The side was behind, so it took the highest left",
            Why.LEVEL: "The sides were level, so it took the highest left",
        }[self]


class Pick(NamedTuple):
    round: int
    side: int
    player: int
    tier: str
    why: Why


class Draft(NamedTuple):
    picks: tuple[Pick, ...]
    tries: int = 1
    is_close: bool = True

    def team(self, side: int) -> list[int]:
        return [pick.player for pick in self.picks if pick.side == side]

    @property
    def totals(self) -> tuple[int, int]:
        return totals_of(self.picks)

    @property
    def difference(self) -> int:
        total_1, total_2 = self.totals
        return abs(total_1 - total_2)

    @property
    def teams(self) -> frozenset[frozenset[int]]:
        return frozenset(frozenset(self.team(side)) for side in SIDES)

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"picks": [pick._asdict() for pick in self.picks]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Draft":
        picks = tuple(Pick(**pick | {"why": Why(pick["why"])}) for pick in stored["picks"])
        return cls(picks, stored["tries"], stored["is_close"])


def totals_of(picks: Sequence[Pick]) -> tuple[int, int]:
    total_1, total_2 = (sum(TIER_POINTS[p.tier] for p in picks if p.side == side) for side in SIDES)
    return total_1, total_2


def draft(
    players: Sequence[int],
    tiers: Mapping[int, str],
    seed: int,
    earlier: Sequence[Draft] = (),
    rules: DraftRules = USUAL_DRAFT,
) -> Draft:
    """A reroll differs from the last `earlier` draft if it can, and from the rest if it costs no balance."""
    if not players or len(players) % 2:
        raise ValueError("A draft needs an even number of players.")
    random, seen = Random(seed), [past.teams for past in earlier]
    entrants = [(player, tiers.get(player, DEFAULT_TIER)) for player in players]

    def flaws(tried: Draft) -> tuple[bool, int, bool]:
        excess = max(0, tried.difference - rules.too_far_apart + 1)
        return tried.teams in seen[-1:], excess, tried.teams in seen

    made: list[Draft] = []
    while len(made) < rules.most_tries and (not made or any(flaws(made[-1]))):
        made.append(_draft_once(entrants, random))
    best = min(made, key=flaws)
    return best._replace(tries=len(made), is_close=best.difference < rules.too_far_apart)


def drafted_split(lobby: Sequence[Member], tiers: Mapping[int, str], match_id: str) -> Split | None:
    """What a draft would have made of a past lobby, always the same one. It knows no parties."""
    if len(lobby) % 2:
        return None
    members = {member.player: member for member in sorted(lobby, key=lambda m: (m.rating, m.rd, m.player))}
    made = draft(list(members), tiers, int.from_bytes(hashlib.sha256(match_id.encode()).digest()[:8]))
    return Split(*(tuple((members[player],) for player in made.team(side)) for side in SIDES))


def _draft_once(entrants: Sequence[tuple[int, str]], random: Random) -> Draft:
    ranked = sorted(random.sample(entrants, len(entrants)), key=lambda entrant: -TIER_POINTS[entrant[1]])
    best, left = random.sample(ranked[:4], len(ranked[:4])), deque(ranked[4:])
    picks = [Pick(1, 1 + index % 2, *entrant, Why.DEALT) for index, entrant in enumerate(best)]
    while left:
        (total_1, total_2), round_number = totals_of(picks), picks[-1].round + 1
        for side, lead in ((1, total_1 - total_2), (2, total_2 - total_1)):
            why = Why.AHEAD if lead > 0 else Why.BEHIND if lead < 0 else Why.LEVEL
            picks.append(Pick(round_number, side, *(left.pop() if lead > 0 else left.popleft()), why))
    return Draft(tuple(picks))
