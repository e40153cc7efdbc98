"""The exact closest splits of a lobby, by meeting in the middle.

1. Sort the parties, so that the order in which they came cannot matter.
2. Pin the first party to one side, so that no split is found again as its mirror image.
3. Cut the other parties into two halves, and list the size and rating sum of every subset of each.
4. Once a side's size is fixed, the gap depends only on how far its rating sum is from one ideal
   sum. So for each subset of one half, a binary search finds its best partners in the other.
5. Try the sizes from the most even to the least, until enough splits are found.

If one side is worth a credit, the pinned party may have that side or the other, so there are two searches.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from copy import copy
from itertools import groupby
from math import comb, fsum, inf, prod
from typing import NamedTuple

import numpy as np
from more_itertools import unique_everseen
from numpy.typing import NDArray

from matchmaking.core.apart import Pair, arranged
from matchmaking.core.parties import Party, Split, members

MAX_PLAYERS = 40
TIE = 1e-6
# The subsets of this many parties are quicker to search as one list than as two halves.
FEW_PARTIES = 10

_Sums = NDArray[np.float64]


class _Pairs(NamedTuple):
    """Pairs of subsets, by their places in two lists of sums, and how far each is from the ideal sum."""

    misses: _Sums
    left: NDArray[np.intp]
    right: NDArray[np.intp]


class CannotSplit(ValueError):
    pass


def count_splits(parties: Sequence[Party]) -> Counter[int]:
    """Counts the legal splits of each difference in head count."""
    differences: Counter[int] = Counter()
    players = sum(map(len, parties))
    for size, ways in _pinned_side_sizes(parties).items():
        differences[abs(2 * size - players)] += ways
    return differences


def closest_splits(
    parties: Sequence[Party],
    count: int = 1,
    short_side_credit: float = 0.0,
    *,
    by_sum: bool = False,
    side_credit: float = 0.0,
    apart: Collection[Pair] = (),
) -> list[Split]:
    """Returns the `count` best splits in order: by difference in head count, then by gap in means or sums.

    It passes over splits that needlessly put two players on one side who are a pair in `apart`.
    """
    players = len(members(parties))
    if players > MAX_PLAYERS:
        raise CannotSplit(f"A lobby holds at most {MAX_PLAYERS} players, and this one has {players}.")
    if len(parties) < 2:
        raise CannotSplit("A lobby needs at least two parties, because a party is never broken up.")

    def unevenness(size: int) -> int:
        return abs(2 * size - players)

    ordered = sorted(tuple(sorted(party)) for party in parties)
    if apart:
        ordered, middle, pairs = arranged(ordered, apart)
        search = _Search(ordered, short_side_credit, by_sum, middle=middle)
        search.keep_apart(pairs)
    else:
        search = _Search(ordered, short_side_credit, by_sum)
    found: list[Split] = []
    for _, sizes in groupby(sorted(_pinned_side_sizes(ordered), key=unevenness), key=unevenness):
        candidates = _best_first(search, list(sizes), count, side_credit)
        found += [search.split(mask) for _, mask in candidates[: count - len(found)]]
        if len(found) == count:
            break
    return found


def count_mirrored_splits(parties: Sequence[Party]) -> int:
    """Counts the splits that give each side as many parties of every size as the other."""
    of_each_size = Counter(map(len, parties)).values()
    return prod(0 if count % 2 else comb(count, count // 2) for count in of_each_size) // 2


def closest_equal_splits(
    parties: Sequence[Party], count: int, *, mirrored: bool, side_credit: float = 0.0
) -> list[Split]:
    """Returns the `count` splits into equal, or mirrored, sides with the closest rating sums, best first."""
    size_of = _size_by_shape(parties) if mirrored else len
    search = _Search(
        parties, 0.0, by_sum=True, size_of=size_of, middle=None if len(parties) > FEW_PARTIES else 0
    )
    candidates = _best_first(search, [sum(map(size_of, parties)) // 2], count, side_credit)
    return [search.split(mask) for _, mask in candidates[:count]]


def _best_first(
    search: "_Search", sizes: Sequence[int], count: int, side_credit: float
) -> list[tuple[float, int]]:
    """Gives gaps and masks. A split that both searches find keeps its smaller gap."""
    searches = [search.with_head_start(points) for points in {side_credit, -side_credit}]
    found = sorted(candidate for one in searches for size in sizes for candidate in one.closest(size, count))
    return list(unique_everseen(found, key=lambda candidate: candidate[1]))


def _size_by_shape(parties: Sequence[Party]) -> Callable[[Party], int]:
    """Gives each party size its own digit, so that two sides are the same "size" only if they mirror."""
    place_values, place = {}, 1
    for size, count in Counter(map(len, parties)).items():
        place_values[size], place = place, place * (count + 1)
    return lambda party: place_values[len(party)]


def rank_of(
    split: Split, short_side_credit: float = 0.0, *, by_sum: bool = False, side_credit: float = 0.0
) -> int:
    """Returns 1 for the best of its parties' legal splits. Equally good ones share a rank."""
    parties, difference = split.parties, split.head_count_difference
    players, search = len(members(parties)), _Search(parties, short_side_credit, by_sum)
    more_even = sum(ways for other, ways in count_splits(parties).items() if other < difference)
    sizes = (size for size in _pinned_side_sizes(parties) if abs(2 * size - players) == difference)
    gap = (
        abs(_rating_sum(split.side_1) - _rating_sum(split.side_2)) if by_sum else split.gap(short_side_credit)
    )
    # The weaker team takes the better side, so a split is closer if its gap is nearer to that side's worth.
    worth = abs(side_credit) * (players / 2 if by_sum else 1)
    reach = max(0.0, abs(gap - worth) - TIE)
    closer = (search.count_closer(n, worth + reach) - search.count_closer(n, worth - reach) for n in sizes)
    return 1 + more_even + sum(closer)


def _pinned_side_sizes(parties: Sequence[Party]) -> dict[int, int]:
    """Counts the ways for the first party's side to reach each size, leaving someone over."""
    ways = np.zeros(sum(map(len, parties)) + 1, dtype=object)  # the counts can outgrow 64 bits
    ways[len(parties[0])] = 1
    for size in map(len, parties[1:]):
        ways[size:] = ways[size:] + ways[:-size]
    return {size: count for size, count in enumerate(ways[:-1].tolist()) if count}


def _rating_sum(parties: Sequence[Party]) -> float:
    return fsum(member.rating for party in parties for member in party)


class _Subsets:
    """Subsets of one size. Sorting the sums alone is far quicker than sorting their masks with them."""

    def __init__(self, masks: NDArray[np.intp], sums: _Sums) -> None:
        self._masks, self._sums_by_mask, self.sums = masks, sums, np.sort(sums)
        self._masks_by_sum: dict[float, NDArray[np.intp]] = {}

    def masks(self, indices: NDArray[np.intp]) -> NDArray[np.int64]:
        places = indices.tolist()
        found = {index: self._mask(index) for index in set(places)}
        return np.array(list(map(found.__getitem__, places)), np.int64)

    def _mask(self, index: int) -> int:
        """Finds the subset at this place in `sums`. Equal sums are in the order of their masks."""
        value = self.sums[index]
        if value not in self._masks_by_sum:
            self._masks_by_sum[value] = self._masks[self._sums_by_mask == value]
        return int(self._masks_by_sum[value][index - self.sums.searchsorted(value)])


class _Half:
    """Every subset of some parties. A subset's index is its bit mask."""

    def __init__(self, parties: Sequence[Party], size_of: Callable[[Party], int]) -> None:
        self.width, self.sizes = len(parties), {0}
        self._sums = np.zeros(1 << self.width)
        self._sizes = np.zeros(1 << self.width, dtype=np.int16)
        self._by_size: dict[int, _Subsets] = {}
        for bit, party in enumerate(parties):
            without, joined, seats = slice(1 << bit), slice(1 << bit, 2 << bit), size_of(party)
            np.add(self._sums[without], _rating_sum([party]), out=self._sums[joined])
            np.add(self._sizes[without], seats, out=self._sizes[joined])
            self.sizes |= {size + seats for size in self.sizes}

    def keep_apart(self, pairs: Collection[Pair]) -> None:
        """Drops all but the subsets that part the most of these pairs of bits. Bit -1 is the pinned party."""
        if not pairs:
            return
        with_pinned = np.arange(1 << self.width, dtype=np.int32) << 1 | 1
        parted = np.zeros_like(with_pinned)
        for first, second in pairs:
            parted += ((with_pinned >> (first + 1)) ^ (with_pinned >> (second + 1))) & 1
        is_kept = parted == parted.max()
        self.sizes = set(np.unique(self._sizes[is_kept]).tolist())
        self._sizes[~is_kept] = -1

    def of_size(self, size: int) -> _Subsets:
        if size not in self._by_size:
            (masks,) = (self._sizes == size).nonzero()
            self._by_size[size] = _Subsets(masks, self._sums[masks])
        return self._by_size[size]


class _Search:
    def __init__(
        self,
        parties: Sequence[Party],
        short_side_credit: float,
        by_sum: bool,
        size_of: Callable[[Party], int] = len,
        middle: int | None = None,
    ) -> None:
        self._pinned, *self._free = parties
        self._players, self._total = len(members(parties)), _rating_sum(parties)
        self._credit, self._by_sum, self._size_of = short_side_credit, by_sum, size_of
        self._head_start = 0.0
        middle = len(self._free) // 2 if middle is None else middle
        self._low, self._high = _Half(self._free[:middle], size_of), _Half(self._free[middle:], size_of)

    def with_head_start(self, points: float) -> "_Search":
        """Gives a search in which the pinned side's mean counts as higher. It shares the subsets."""
        search = copy(self)
        search._head_start = points
        return search

    def closest(self, size: int, count: int) -> Iterator[tuple[float, int]]:
        """Yields gaps and masks, among them the `count` best that give the pinned side `size` players."""
        wanted, gap_per_point = self._aim(size)
        found: list[tuple[_Subsets, _Subsets, _Pairs]] = []
        least, limit = np.empty(0), inf
        for low, high in self._subsets(size):
            if pairs := _nearest_pairs(low.sums, high.sums, wanted, count, limit):
                found.append((low, high, pairs))
                least = _smallest(np.concatenate([least, pairs.misses]), count)
                limit = least.max() + TIE if len(least) == count else inf
        # Thousands may tie for the last place. The lowest masks take it, so only those are yielded.
        widest = least.max(initial=0) * gap_per_point
        for low, high, (misses, left, right) in found:
            gaps = misses * gap_per_point
            (kept,) = (gaps <= widest).nonzero()
            if len(kept):
                gaps, masks = gaps[kept], low.masks(left[kept]) | high.masks(right[kept]) << self._low.width
                best = np.lexsort((masks, gaps))[:count]
                yield from zip(gaps[best].tolist(), masks[best].tolist(), strict=True)

    def keep_apart(self, pairs: Collection[Pair]) -> None:
        """Takes pairs of places among the parties. One that lies across the two halves has no effect."""
        high = 1 + self._low.width
        self._low.keep_apart([(a - 1, b - 1) for a, b in pairs if max(a, b) < high])
        self._high.keep_apart([(a - high, b - high) for a, b in pairs if min(a, b) >= high])

    def count_closer(self, size: int, gap: float) -> int:
        wanted, gap_per_point = self._aim(size)
        miss = max(0.0, gap) / gap_per_point
        closer = 0
        for low, high in self._subsets(size):
            needs = wanted - low.sums
            closer += int((high.sums.searchsorted(needs + miss) - high.sums.searchsorted(needs - miss)).sum())
        return closer

    def _aim(self, size: int) -> tuple[float, float]:
        """Returns the ideal rating sum of the pinned party's teammates, and the gap per point off it."""
        if self._by_sum:
            return (self._total - self._head_start * self._players / 2) / 2 - _rating_sum([self._pinned]), 2.0
        other = self._players - size
        gap_per_point = 1 / size + 1 / other
        ideal_sum = (self._total / other - self._credit * (size - other) - self._head_start) / gap_per_point
        return ideal_sum - _rating_sum([self._pinned]), gap_per_point

    def _subsets(self, size: int) -> Iterator[tuple[_Subsets, _Subsets]]:
        """Yields each way of sharing the pinned side's free seats between the halves, the likeliest first."""
        seats = size - self._size_of(self._pinned)
        for low_seats in sorted(self._low.sizes, key=lambda low_seats: abs(2 * low_seats - seats)):
            if seats - low_seats in self._high.sizes:
                yield self._low.of_size(low_seats), self._high.of_size(seats - low_seats)

    def split(self, mask: int) -> Split:
        joins = [party for bit, party in enumerate(self._free) if mask >> bit & 1]
        stays = [party for bit, party in enumerate(self._free) if not mask >> bit & 1]
        return Split((self._pinned, *joins), tuple(stays))


def _nearest_pairs(left: _Sums, right: _Sums, wanted: float, count: int, limit: float) -> _Pairs | None:
    """Gives some pairs, among them the `count` nearest `wanted` within `limit`. `right` is sorted."""
    needs = wanted - left
    above = right.searchsorted(needs[::-1])[::-1]  # NumPy is quicker with values that rise
    best_misses = np.minimum(
        np.abs(right.take(above, mode="clip") - needs), np.abs(right.take(above - 1, mode="clip") - needs)
    )
    # The best pairs can only involve the values on the left whose own best pair is among the best.
    (hopeful,) = (best_misses <= limit).nonzero()
    if not len(hopeful):
        return None
    if len(hopeful) > count:
        last = _smallest(best_misses[hopeful], count).max()
        (better,), (tied,) = (best_misses < last).nonzero(), (best_misses == last).nonzero()
        hopeful = np.concatenate([better, tied[: count - len(better)]])
    partners = above[hopeful, None] + np.arange(-count, count)
    misses = np.abs(right.take(partners, mode="clip") - needs[hopeful, None])
    is_kept = (partners >= 0) & (partners < len(right)) & (misses <= limit)
    return _Pairs(misses[is_kept], hopeful[is_kept.nonzero()[0]], partners[is_kept])


def _smallest(values: _Sums, count: int) -> _Sums:
    return np.partition(values, count - 1)[:count] if len(values) > count else values
