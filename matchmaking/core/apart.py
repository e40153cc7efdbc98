"""Arranges a lobby so that the search for its closest splits can leave out those that keep a pair together.

The search lists the subsets of two halves of the parties. A pair whose parties are in one half is parted or
not by that half's subset alone. So parties that are linked by pairs are put next to each other.
"""

from collections.abc import Collection, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from matchmaking.core.parties import Party

Pair = tuple[int, int]
# Each further party doubles the time and the memory that a half takes.
WIDEST_HALF = 21


class Arrangement(NamedTuple):
    # The first is pinned to one side, and the first half comes after it.
    parties: list[Party]
    first_half_width: int
    # The places in `parties` of those that should be on different sides.
    pairs: set[Pair]


def arranged(parties: Sequence[Party], apart: Collection[Pair]) -> Arrangement:
    party_of = {member.player: party for party in parties for member in party}
    pairs = [(party_of[a], party_of[b]) for a, b in apart if a in party_of and b in party_of]
    group_of = {party: frozenset([party]) for party in parties}
    for first, second in pairs:
        linked = group_of[first] | group_of[second]
        group_of |= dict.fromkeys(linked, linked)
    groups = sorted(map(sorted, set(group_of.values())), key=lambda group: (len(group), group))
    ordered, free = list(chain.from_iterable(groups)), len(parties) - 1
    between_groups = (end - 1 for end in accumulate(map(len, groups)))
    fitting = (width for width in between_groups if max(width, free - width) <= WIDEST_HALF)
    width = min(fitting, key=lambda width: abs(2 * width - free), default=free // 2)
    return Arrangement(ordered, width, {(ordered.index(a), ordered.index(b)) for a, b in pairs})
