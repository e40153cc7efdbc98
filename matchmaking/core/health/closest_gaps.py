"""The gap of the closest split of many lobbies at once. Lobbies with the same party sizes share the work."""

from collections import defaultdict
from functools import lru_cache
from itertools import pairwise

import numpy as np
from more_itertools import chunked

from matchmaking.core.batch_parties import Parties
from matchmaking.core.parties import Member
from matchmaking.core.splits import MAX_PLAYERS, closest_splits
from ratings.core.batches import Batch
from ratings.core.ledger import Array

# With more parties, the balancer's own search is quicker than trying every split.
MOST_PARTIES_TRIED = 18
GAPS_AT_ONCE = 200_000


def closest_gaps(batch: Batch, ratings: Array) -> tuple[Array, Array]:
    """Returns each match's difference in head count and its gap. Both are NaN if it is too large to split."""
    parties = Parties.of(batch, batch.seats["party"], with_solos=True)
    above_mean = ratings - (batch.per_match(ratings) / batch.matches["humans"])[batch.owner]
    by_size = np.lexsort((parties.size, parties.match))
    sizes, sums = parties.size[by_size].tolist(), parties.reduce(np.add, above_mean)[by_size]
    bounds = parties.match.searchsorted(np.arange(len(batch.matches) + 1))
    of_shape = defaultdict(list)
    for match, (first, last) in enumerate(pairwise(bounds.tolist())):
        of_shape[tuple(sizes[first:last])].append(match)

    differences, gaps = np.full((2, len(batch.matches)), np.nan)
    for shape, matches in of_shape.items():
        if sum(shape) > MAX_PLAYERS:
            continue
        if len(shape) > MOST_PARTIES_TRIED:
            for match in matches:
                own = zip(shape, sums[bounds[match] :].tolist(), strict=False)
                members = [(Member(n, summed / size, 0),) * size for n, (size, summed) in enumerate(own)]
                best = closest_splits(members)[0]
                differences[match], gaps[match] = best.head_count_difference, best.gap()
            continue
        differences[matches], weights = _most_even_splits(shape)
        for some in chunked(matches, 1 + GAPS_AT_ONCE // weights.shape[1]):
            gaps[some] = abs(sums[bounds[some][:, None] + np.arange(len(shape))] @ weights).min(axis=1)
    return differences, gaps


@lru_cache(maxsize=64)
def _most_even_splits(shape: tuple[int, ...]) -> tuple[int, Array]:
    """Returns their difference in head count, and a column for each that turns party sums into its gap."""
    # The last party stays off side 1, so that no split comes again as its mirror image.
    on_side_1 = (np.arange(1, 1 << len(shape) - 1)[:, None] >> np.arange(len(shape))) & 1
    size_1 = on_side_1 @ shape
    differences = abs(2 * size_1 - sum(shape))
    most_even = differences == differences.min()
    on_side_1, size_1 = on_side_1[most_even].T, size_1[most_even]
    return int(differences.min()), np.where(on_side_1, 1 / size_1, -1 / (sum(shape) - size_1))
