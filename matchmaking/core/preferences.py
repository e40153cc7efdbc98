"""Chooses among a lobby's most even splits by more than the gap.

Each step narrows the splits that the one before left, and the closest of those that remain wins.

1. A reroll drops the splits that the lobby has had.
2. Keep apart leaves those with the fewest such pairs on one side.
3. Variety leaves, of those within some points of the closest, the ones that least repeat recent teammates.
4. Spread leaves, of those within some points of the closest, the ones whose sides are most alike.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import StrEnum
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from matchmaking.core.apart import Pair
from matchmaking.core.parties import Party, Split, members
from matchmaking.core.rules import BalanceRules
from matchmaking.core.splits import TIE, closest_splits
from ratings.core.ledger import Array

# Every split is tried up to this many parties. Above it, the closest are, and the closest that part pairs.
MOST_PARTIES_TRIED_IN_FULL, CLOSEST_TRIED = 20, 200
RECENT_GAMES = 10


class Preference(StrEnum):
    REROLL = "reroll"
    KEEP_APART = "keep_apart"
    VARIETY = "variety"
    SPREAD = "spread"


class Wishes(NamedTuple):
    """What a lobby asks of its split. Players are given by key."""

    apart: Collection[Pair] = ()
    # The number of recent games in which each pair, with the lower key first, shared a side.
    teammates: Mapping[Pair, int] = {}
    # One side of each split that is not to be made again.
    had: Collection[Collection[int]] = ()

    def matter_under(self, balance: BalanceRules) -> bool:
        return bool(self.had or self.apart_under(balance) or self.have_a_window_under(balance))

    def are_only_a_reroll_under(self, balance: BalanceRules) -> bool:
        return bool(self.had) and not self._replace(had=()).matter_under(balance)

    def apart_under(self, balance: BalanceRules) -> Collection[Pair]:
        return () if balance.ignore_keep_apart else self.apart

    def have_a_window_under(self, balance: BalanceRules) -> bool:
        """Says whether variety or spread may choose among the splits that are near the closest."""
        return bool(balance.spread_within or (balance.variety_within and self.teammates))


NO_WISHES = Wishes()


class Choice(NamedTuple):
    split: Split
    # Those that ruled out what would otherwise have been chosen.
    decided_by: list[Preference]
    is_exact: bool


def count_teammates(sides: Iterable[Iterable[int]]) -> Counter[Pair]:
    return Counter(pair for side in sides for pair in combinations(sorted(side), 2))


def pairs_together(sides: Sequence[Collection[int]], pairs: Iterable[Pair]) -> list[Pair]:
    return [pair for pair in pairs if any(pair[0] in side and pair[1] in side for side in sides)]


def unlikeness(split: Split) -> float:
    """Returns the mean difference between the sides' strongest players, their second strongest, and so on."""
    ranked = (sorted((member.rating for member in members(side)), reverse=True) for side in split)
    return float(np.mean([abs(first - second) for first, second in zip(*ranked, strict=False)]))


def first_new_split(closest_first: Sequence[Split], had: Collection[Collection[int]]) -> Choice | None:
    """A plain reroll needs no search of its own, given one split more than the lobby has had."""
    closest = closest_first[0]
    old = [{party for party in closest.parties if any(m.player in side for m in party)} for side in had]
    for split in closest_first:
        is_as_even = split.head_count_difference == closest.head_count_difference
        if is_as_even and not any(set(side) in old for side in split):
            return Choice(split, [] if split is closest else [Preference.REROLL], is_exact=True)
    return None


def choose_split(
    closest: Split,
    worths: Mapping[Party, Party],
    wishes: Wishes,
    balance: BalanceRules,
    short_side_credit: float,
    side_credit: float,
    *,
    by_sum: bool,
) -> Choice | None:
    """Returns `None` if the lobby has had every split. `worths` gives each party as the gap counts it."""
    apart = wishes.apart_under(balance)
    field = _Field(closest, worths, short_side_credit, side_credit, by_sum, apart)
    left, decided_by = np.arange(len(field.masks)), []
    best = int(field.masks.searchsorted(field.mask_of(member.player for member in members(closest.side_1))))

    def narrow(preference: Preference, kept: Array) -> None:
        nonlocal left, best
        left = kept
        if len(left) and best not in left:
            decided_by.append(preference)
            best = int(left[field.gaps[left].argmin()])

    def near_the_closest(points: float) -> Array:
        return left[field.gaps[left] <= field.gaps[best] + points + TIE]

    def least(among: Array, costs: Array) -> Array:
        return among[costs <= costs.min() + TIE]

    narrow(Preference.REROLL, left[~np.isin(field.masks, [field.mask_of(side) for side in wishes.had])])
    if not len(left):
        return None
    if apart:
        pairs = dict.fromkeys(((min(pair), max(pair)) for pair in apart), 1)
        narrow(Preference.KEEP_APART, least(left, field.pairs_together(left, pairs)))
    if balance.variety_within and wishes.teammates:
        near = near_the_closest(balance.variety_within)
        narrow(Preference.VARIETY, least(near, field.pairs_together(near, wishes.teammates)))
    if balance.spread_within:
        near = near_the_closest(balance.spread_within)
        narrow(Preference.SPREAD, least(near, field.unlikeness(near)))
    chosen = field.split(best) if decided_by else closest
    # Nothing closer parts every pair, or the search for such splits would have found it.
    is_settled = not wishes.have_a_window_under(balance) and _parts_all(chosen, apart)
    return Choice(chosen, decided_by, field.is_whole or is_settled)


def _parts_all(split: Split, apart: Collection[Pair]) -> bool:
    sides = [{member.player for member in members(side)} for side in split]
    return not any(side.issuperset(pair) for side in sides for pair in apart)


class _Field:
    """The most even splits. A mask has a bit for each party that is not on the last party's side."""

    def __init__(
        self,
        closest: Split,
        worths: Mapping[Party, Party],
        credit: float,
        side_credit: float,
        by_sum: bool,
        apart: Collection[Pair],
    ) -> None:
        self._parties = sorted(closest.parties, key=sorted)
        self._bit_of = {member.player: bit for bit, party in enumerate(self._parties) for member in party}
        self.is_whole = len(self._parties) <= MOST_PARTIES_TRIED_IN_FULL
        players, sizes = len(self._bit_of), [len(party) for party in self._parties]
        sums = [sum(member.rating for member in worths[party]) for party in self._parties]
        if self.is_whole:
            every_size = _subset_sums(sizes[:-1], np.int8)
            (self.masks,) = (abs(2 * every_size - players) == closest.head_count_difference).nonzero()
            size, total = every_size[self.masks].astype(int), _subset_sums(sums[:-1], float)[self.masks]
        else:
            search = partial(
                closest_splits,
                list(worths.values()),
                CLOSEST_TRIED,
                credit,
                by_sum=by_sum,
                side_credit=side_credit,
            )
            near = [closest, *search(), *(search(apart=apart) if apart else [])]
            even = (split for split in near if split.head_count_difference == closest.head_count_difference)
            self.masks = np.unique(
                [self.mask_of([m.player for m in members(split.side_1)]) for split in even]
            )
            bits = self._bits(self.masks, range(len(sizes)))
            size, total = bits @ np.array(sizes), bits @ np.array(sums)
        self._sizes, rest = size, sum(sums) - total
        lead = total / size - rest / (players - size) + credit * (2 * size - players)
        gaps = abs(total - rest) / (players / 2) if by_sum else abs(lead)
        # The weaker team takes the better side.
        self.gaps = abs(gaps - abs(side_credit))

    def mask_of(self, side: Iterable[int]) -> int:
        mask = sum({1 << self._bit_of[player] for player in side})
        return mask ^ ((1 << len(self._parties)) - 1) if mask >> (len(self._parties) - 1) else mask

    def split(self, index: int) -> Split:
        mask, parties = int(self.masks[index]), list(enumerate(self._parties))
        return Split(*(tuple(party for bit, party in parties if mask >> bit & 1 == side) for side in (0, 1)))

    def pairs_together(self, among: Array, weights: Mapping[Pair, int]) -> Array:
        """Gives a figure that rises with the weight of the pairs who share a side."""
        between = np.zeros((len(self._parties),) * 2, np.float32)
        for (first, second), weight in weights.items():
            if first in self._bit_of and second in self._bit_of:
                between[self._bit_of[first], self._bit_of[second]] += weight
        signs = self._bits(self.masks[among], range(len(self._parties))).astype(np.float32) - 0.5
        return np.einsum("ij,ij->i", signs @ between, signs)

    def unlikeness(self, among: Array) -> Array:
        ranked = sorted(members(self._parties), key=lambda member: -member.rating)
        ratings, costs = np.array([member.rating for member in ranked]), np.zeros(len(among))
        for size in np.unique(self._sizes[among]).tolist():
            rows, pairs = self._sizes[among] == size, min(size, len(ranked) - size)
            on_it = self._bits(self.masks[among[rows]], [self._bit_of[member.player] for member in ranked])
            # Each row's players stay in order, so its two sides come out strongest first.
            own, others = (
                np.tile(ratings, len(on_it))
                .compress((on_it == side).ravel())
                .reshape(len(on_it), -1)[:, :pairs]
                for side in (1, 0)
            )
            costs[rows] = abs(own - others).mean(axis=1)
        return costs

    def _bits(self, masks: Array, bits: Iterable[int]) -> Array:
        as_bytes = masks.astype("<i8").view(np.uint8).reshape(-1, 8)
        every_bit = np.unpackbits(as_bytes, axis=1, count=len(self._parties), bitorder="little")
        return every_bit.take(list(bits), axis=1)


def _subset_sums(values: Sequence[float], dtype: type) -> Array:
    """A subset's index is its bit mask."""
    sums: Array = np.zeros(1 << len(values), dtype)
    for bit, value in enumerate(values):
        sums[1 << bit : 2 << bit] = sums[: 1 << bit] + value
    return sums
