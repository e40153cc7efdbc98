"""The tier draft, after Retrocycles' fortress pickups. It trades some balance for variety.

1. The four best are dealt at random into two pairs. Equal tiers are in random order.
2. Each round, the side ahead takes the lowest player left and the other the highest. Level sides
   both take the highest, side 1 first.
3. A draft is made again, a bounded number of times, if the game has had its sides before, if it puts a
   pair together that is kept apart, or if its totals are too far apart. That is also their order of weight.
"""

import hashlib
from collections import deque
from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum
from random import Random
from typing import Any, NamedTuple

from matchmaking.core.parties import Member, Split
from matchmaking.core.preferences import NO_WISHES, Wishes, pairs_together
from ratings.core.records import SIDES
from ratings.core.tiers import DEFAULT_TIER, TIER_POINTS


class DraftRules(NamedTuple):
    too_far_apart: int = 3
    most_tries: int = 100


USUAL_DRAFT = DraftRules()
DEALT = 4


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

    def is_among(self, had: Collection[Collection[int]]) -> bool:
        """`had` has one side of each split."""
        return _is_among([self.team(side) for side in SIDES], had)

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
    wishes: Wishes = NO_WISHES,
    rules: DraftRules = USUAL_DRAFT,
) -> Draft:
    if not players or len(players) % 2:
        raise ValueError("A draft needs an even number of players.")
    given = [tiers.get(player, DEFAULT_TIER) for player in players]
    order, tries = _best_order(players, given, seed, wishes, rules)
    picks: list[Pick] = []
    for turn, n in enumerate(order):
        side, why = 1 + turn % 2, Why.DEALT
        if turn >= DEALT:
            totals = totals_of(picks[: turn - turn % 2])
            lead = totals[side - 1] - totals[2 - side]
            why = Why.AHEAD if lead > 0 else Why.BEHIND if lead < 0 else Why.LEVEL
        picks.append(Pick(max(1, turn // 2), side, players[n], given[n], why))
    made = Draft(tuple(picks), tries)
    return made._replace(is_close=made.difference < rules.too_far_apart)


def drafted_split(lobby: Sequence[Member], tiers: Mapping[int, str], match_id: str) -> Split | None:
    """Gives what a draft would have made of a past lobby, always the same one. It knows no parties."""
    if len(lobby) % 2:
        return None
    members = sorted(lobby, key=lambda member: (member.rating, member.rd, member.player))
    order = drafted_order([member.player for member in members], tiers, match_id)
    return Split(*(tuple((members[n],) for n in order[side - 1 :: 2]) for side in SIDES))


def drafted_order(players: Sequence[int], tiers: Mapping[int, str], match_id: str) -> list[int]:
    """Gives the players' places in the order of picking, in which the sides take turns."""
    seed = int.from_bytes(hashlib.sha256(match_id.encode()).digest()[:8])
    given = [tiers.get(player, DEFAULT_TIER) for player in players]
    return _best_order(players, given, seed, NO_WISHES, USUAL_DRAFT)[0]


def _best_order(
    players: Sequence[int], tiers: Sequence[str], seed: int, wishes: Wishes, rules: DraftRules
) -> tuple[list[int], int]:
    """Returns the order of picking, and how many drafts were tried."""
    random, points = Random(seed), [TIER_POINTS[tier] for tier in tiers]
    tried: list[tuple[tuple[bool, int, int], int, list[int]]] = []
    while len(tried) < rules.most_tries:
        order, lead = _draft_once(points, random)
        flaws = (*_against(wishes, players, order), max(0, abs(lead) - rules.too_far_apart + 1))
        tried.append((flaws, len(tried), order))
        if not any(flaws):
            break
    return min(tried)[2], len(tried)


def _against(wishes: Wishes, players: Sequence[int], order: Sequence[int]) -> tuple[bool, int]:
    """Says whether the game has had these sides, and how many pairs that are kept apart they put together."""
    if not (wishes.had or wishes.apart):  # A backtest drafts every past lobby, and has no wishes.
        return False, 0
    sides = [[players[n] for n in order[side - 1 :: 2]] for side in SIDES]
    return _is_among(sides, wishes.had), len(pairs_together(sides, wishes.apart))


def _is_among(sides: Sequence[Collection[int]], had: Collection[Collection[int]]) -> bool:
    return any(set(side) == set(earlier) for side in sides for earlier in had)


def _draft_once(points: Sequence[int], random: Random) -> tuple[list[int], int]:
    """Returns the order of picking, and the lead that side 1 ends with."""
    ranked = sorted(random.sample(range(len(points)), len(points)), key=points.__getitem__, reverse=True)
    order, left = random.sample(ranked[:DEALT], len(ranked[:DEALT])), deque(ranked[DEALT:])
    dealt = [points[n] for n in order]
    lead = sum(dealt[::2]) - sum(dealt[1::2])
    while left:
        first = left.pop() if lead > 0 else left.popleft()
        second = left.pop() if lead < 0 else left.popleft()
        order += (first, second)
        lead += points[first] - points[second]
    return order, lead
