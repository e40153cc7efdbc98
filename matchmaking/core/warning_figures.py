"""What the warnings about a lobby are judged by, for many rated matches at once."""

from typing import NamedTuple

import numpy as np

from matchmaking.core.batch_parties import Parties
from ratings.core.batches import Batch
from ratings.core.ledger import Array
from ratings.core.records import SIDES

# Where a lobby had one player. `match` is its match's place in the batch, and no team or party is 0.
LOBBY_PLACE = np.dtype([(name, "i8") for name in ("match", "player", "team", "party")])


class Figures(NamedTuple):
    """Each array has an entry for each match. A spread is the standard deviation of a side's ratings."""

    size_1: Array
    size_2: Array
    gap: Array
    spread_1: Array
    spread_2: Array
    has_unlike_parties: Array
    widest_party: Array
    leavers: Array
    moved: Array
    parties: Parties


def figures_of(batch: Batch, ratings: Array, lobbies: Array) -> Figures:
    """`ratings` has each seat's rating before its match, and `lobbies` is an array of `LOBBY_PLACE`."""
    means, spreads = [], []
    for side, size in zip(SIDES, batch.side_sizes, strict=True):
        on_side = batch.seats["team"] == side
        means.append(batch.per_match(ratings * on_side) / size)
        spreads.append(np.sqrt(batch.per_match((ratings - means[-1][batch.owner]) ** 2 * on_side) / size))

    moved, numbers = _beside_lobbies(batch, lobbies)
    parties = Parties.of(batch, numbers)
    widest = np.zeros(len(batch.matches))
    np.maximum.at(
        widest, parties.match, parties.reduce(np.maximum, ratings) - parties.reduce(np.minimum, ratings)
    )
    surplus_by_size = np.zeros((len(batch.matches), parties.size.max(initial=1) + 1), int)
    np.add.at(surplus_by_size, (parties.match, parties.size), np.where(parties.team == 1, 1, -1))
    return Figures(
        *batch.side_sizes,
        gap=abs(means[0] - means[1]),
        spread_1=spreads[0],
        spread_2=spreads[1],
        has_unlike_parties=np.count_nonzero(surplus_by_size[:, 2:], axis=1) > 0,
        widest_party=widest,
        leavers=batch.per_match(batch.seats["left"]),
        moved=moved,
        parties=parties,
    )


def _beside_lobbies(batch: Batch, lobbies: Array) -> tuple[Array, Array]:
    """Counts who changed sides in each match, and gives each seat's party: its lobby's, if none is named."""
    team, party = batch.seats["team"], batch.seats["party"]
    if not len(lobbies):
        return np.zeros(len(batch.matches), int), party
    # One number stands for a player in a match, so that all seats can be looked up at once.
    seated = batch.seats["player"] * len(batch.matches) + batch.owner
    placed = lobbies["player"] * len(batch.matches) + lobbies["match"]
    order = placed.argsort()
    nearest = order.take(placed.searchsorted(seated, sorter=order), mode="clip")
    places = lobbies[nearest]
    places[placed[nearest] != seated] = 0

    kept = batch.per_match(places["team"] == team)
    # The same teams under each other's numbers are still the same teams.
    moved = np.minimum(kept, batch.per_match(places["team"] > 0) - kept).astype(int)
    names_parties = batch.per_match(party != 0) > 0
    return moved, np.where(names_parties[batch.owner], party, places["party"])
