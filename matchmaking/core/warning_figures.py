"""What the warnings about a lobby are judged by, for many rated matches at once."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from matchmaking.core.batch_parties import Parties
from matchmaking.core.parties import LobbyPlace
from ratings.core.batches import Batch
from ratings.core.ledger import Array
from ratings.core.records import SIDES

# For each match id, it says where the lobby had each player.
Lobbies = Mapping[str, Mapping[int, LobbyPlace]]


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


def figures_of(batch: Batch, ratings: Array, lobbies: Lobbies) -> Figures:
    """`ratings` has each seat's rating before its match."""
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


def _beside_lobbies(batch: Batch, lobbies: Lobbies) -> tuple[Array, Array]:
    """Counts who changed sides in each match, and gives each seat's party: its lobby's, if none is named."""
    moved, parties = np.zeros(len(batch.matches), int), batch.seats["party"].copy()
    for n, match_id in enumerate(batch.match_ids):
        lobby = lobbies.get(match_id)
        if not lobby:
            continue
        own = slice(batch.bounds[n], batch.bounds[n + 1])
        places = [lobby.get(player, LobbyPlace(None, None)) for player in batch.seats["player"][own].tolist()]
        teams = batch.seats["team"][own].tolist()
        kept = [team == place.team for team, place in zip(teams, places, strict=True) if place.team]
        # The same teams under each other's numbers are still the same teams.
        moved[n] = min(kept.count(True), kept.count(False))
        if not parties[own].any():
            parties[own] = [place.party or 0 for place in places]
    return moved, parties
