"""The exact closest splits of a lobby, by meeting in the middle.

1. Sort the parties, so that the order in which they came cannot matter.
2. Pin the first party to one side, so that no split is found again as its mirror image.
3. Cut the other parties into two halves, and list the size and rating sum of every subset of each.
4. Once a side's size is fixed, the gap depends only on how far its rating sum is from one ideal
   sum. So for each subset of one half, a binary search finds its best partners in the other.
5. Try the sizes from the most even to the least, until enough splits are found.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from math import fsum

import numpy as np
from numpy.typing import NDArray

from matchmaking.core.parties import Party, Split, members

MAX_PLAYERS = 40
TIE = 1e-6

_Subsets = tuple[NDArray[np.float64], NDArray[np.intp]]


class CannotSplit(ValueError):
    pass


def count_splits(parties: Sequence[Party]) -> Counter[int]:
    """How many legal splits there are of each difference in head count."""
    differences: Counter[int] = Counter()
    for size, ways in _pinned_side_sizes(parties).items():
        differences[abs(2 * size - len(members(parties)))] += ways
    return differences


def closest_splits(
    parties: Sequence[Party], count: int = 1, short_side_credit: float = 0.0, *, by_sum: bool = False
) -> list[Split]:
    """The `count` best splits, best first: by difference in head count, then by gap in means or sums."""
    players = len(members(parties))
    if players > MAX_PLAYERS:
        raise CannotSplit(f"A lobby holds at most {MAX_PLAYERS} players, and this one has {players}.")
    if len(parties) < 2:
        raise CannotSplit("A lobby needs at least two parties, because a party is never broken up.")

    def unevenness(size: int) -> int:
        return abs(2 * size - players)

    ordered = sorted(tuple(sorted(party)) for party in parties)
    search = _Search(ordered, short_side_credit, by_sum)
    found: list[Split] = []
    for _, sizes in groupby(sorted(_pinned_side_sizes(ordered), key=unevenness), key=unevenness):
        candidates = sorted(candidate for size in sizes for candidate in search.closest(size, count))
        found += [search.split(mask) for _, mask in candidates[: count - len(found)]]
        if len(found) == count:
            break
    return found


def rank_of(split: Split, short_side_credit: float = 0.0, *, by_sum: bool = False) -> int:
    """1 for the best of its parties' legal splits. Equally good ones share a rank."""
    parties, difference = split.side_1 + split.side_2, split.head_count_difference
    players, search = len(members(parties)), _Search(parties, short_side_credit, by_sum)
    more_even = sum(ways for other, ways in count_splits(parties).items() if other < difference)
    sizes = (size for size in _pinned_side_sizes(parties) if abs(2 * size - players) == difference)
    gap = (
        abs(_rating_sum(split.side_1) - _rating_sum(split.side_2)) if by_sum else split.gap(short_side_credit)
    )
    return 1 + more_even + sum(search.count_closer(size, gap - TIE) for size in sizes)


def _pinned_side_sizes(parties: Sequence[Party]) -> Counter[int]:
    """In how many ways the first party's side can reach each size, leaving someone for the other."""
    ways = Counter({len(parties[0]): 1})
    for party in parties[1:]:
        ways += Counter({size + len(party): count for size, count in ways.items()})
    del ways[len(members(parties))]
    return ways


def _rating_sum(parties: Sequence[Party]) -> float:
    return fsum(member.rating for member in members(parties))


class _Half:
    """Every subset of some parties. A subset's index is its bit mask."""

    def __init__(self, parties: Sequence[Party]) -> None:
        self.width = len(parties)
        self._sums = np.zeros(1)
        self._sizes = np.zeros(1, dtype=np.int8)
        for party in parties:
            self._sums = np.concatenate([self._sums, self._sums + _rating_sum([party])])
            self._sizes = np.concatenate([self._sizes, self._sizes + len(party)])
        self.of_size = cache(self._of_size)

    def _of_size(self, size: int) -> _Subsets:
        """The rating sums, ascending, and the masks of the subsets with this many players."""
        masks = np.flatnonzero(self._sizes == size)
        masks = masks[np.argsort(self._sums[masks], kind="stable")]
        return self._sums[masks], masks


class _Search:
    def __init__(self, parties: Sequence[Party], short_side_credit: float, by_sum: bool) -> None:
        self._pinned, *self._free = parties
        self._players, self._total = len(members(parties)), _rating_sum(parties)
        self._credit, self._by_sum = short_side_credit, by_sum
        middle = len(self._free) // 2
        self._low, self._high = _Half(self._free[:middle]), _Half(self._free[middle:])

    def closest(self, size: int, count: int) -> Iterator[tuple[float, int]]:
        """Gaps and masks that include the `count` best in which the pinned side has `size` players."""
        wanted, gap_per_point = self._aim(size)
        for (low_sums, low_masks), (high_sums, high_masks) in self._subsets(size):
            for miss, low, high in _nearest_pairs(low_sums, high_sums, wanted, count):
                yield miss * gap_per_point, int(low_masks[low]) | int(high_masks[high]) << self._low.width

    def count_closer(self, size: int, gap: float) -> int:
        wanted, gap_per_point = self._aim(size)
        miss = max(0.0, gap) / gap_per_point
        return sum(
            int(
                (
                    np.searchsorted(high, wanted - low + miss) - np.searchsorted(high, wanted - low - miss)
                ).sum()
            )
            for (low, _), (high, _) in self._subsets(size)
        )

    def _aim(self, size: int) -> tuple[float, float]:
        """The ideal rating sum of the pinned party's teammates, and the gap that each point off costs."""
        if self._by_sum:
            return self._total / 2 - _rating_sum([self._pinned]), 2.0
        other = self._players - size
        gap_per_point = 1 / size + 1 / other
        ideal_sum = (self._total / other - self._credit * (size - other)) / gap_per_point
        return ideal_sum - _rating_sum([self._pinned]), gap_per_point

    def _subsets(self, size: int) -> Iterator[tuple[_Subsets, _Subsets]]:
        """Each way of sharing the pinned side's free seats between the halves."""
        seats = size - len(self._pinned)
        for low_seats in range(seats + 1):
            low, high = self._low.of_size(low_seats), self._high.of_size(seats - low_seats)
            if low[0].size and high[0].size:
                yield low, high

    def split(self, mask: int) -> Split:
        joins = [party for bit, party in enumerate(self._free) if mask >> bit & 1]
        stays = [party for bit, party in enumerate(self._free) if not mask >> bit & 1]
        return Split((self._pinned, *joins), tuple(stays))


def _nearest_pairs(
    left: NDArray[np.float64], right: NDArray[np.float64], wanted: float, count: int
) -> Iterator[tuple[float, int, int]]:
    """Misses and index pairs, among them the `count` whose sum is nearest `wanted`. `right` is sorted."""
    needs = wanted - left
    above = np.searchsorted(right, needs)
    best_misses = np.minimum(
        np.abs(right.take(above, mode="clip") - needs), np.abs(right.take(above - 1, mode="clip") - needs)
    )
    # The best pairs can only involve the values on the left whose own best pair is among the best.
    for index in np.argsort(best_misses, kind="stable")[:count].tolist():
        start, need = max(0, int(above[index]) - count), float(needs[index])
        for partner, value in enumerate(right[start : above[index] + count].tolist(), start):
            yield abs(value - need), index, partner
