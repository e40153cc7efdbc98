"""Which matches of a batch have each of the concerns that `warnings` puts into words."""

from collections.abc import Mapping

import numpy as np

from matchmaking.core.parties import LobbyPlace
from matchmaking.core.rules import BalanceRules
from matchmaking.core.warnings import Concern
from ratings.core.batches import RatedBatch
from ratings.core.ledger import Array
from ratings.core.records import SIDES


def concerns_in(
    rated: RatedBatch, lobbies: Mapping[str, Mapping[int, LobbyPlace]], rules: BalanceRules
) -> dict[Concern, Array]:
    """For each concern, whether each match has it. `lobbies` is by match id."""
    batch, (mean_1, mean_2, _) = rated.batch, rated.forecasts.T
    on_side = [batch.seats["team"] == side for side in SIDES]
    size_1, size_2 = map(batch.per_match, on_side)
    lead = rated.terms["rating_before"] - np.where(on_side[0], mean_1[batch.owner], mean_2[batch.owner])
    spread_1, spread_2 = (
        np.sqrt(batch.per_match(lead**2 * side) / np.maximum(size, 1))
        for side, size in zip(on_side, (size_1, size_2), strict=True)
    )
    comparable = (np.minimum(size_1, size_2) > 1) & (abs(mean_1 - mean_2) <= rules.close_gap)
    moved, parties = _beside_lobbies(rated, lobbies)
    unlike, widest = _parties(rated, parties)
    found = {
        Concern.UNEVEN: size_1 != size_2,
        Concern.PARTY_SHAPES: unlike,
        Concern.WIDE_PARTY: widest >= rules.wide_party_range,
        Concern.SPREAD: comparable & (abs(spread_1 - spread_2) >= rules.spread_difference),
        Concern.LEAVER: batch.per_match(batch.seats["left"]) > 0,
        Concern.NOT_AS_PROPOSED: moved,
    }
    return {concern: has_it & rated.is_rated for concern, has_it in found.items()}


def _parties(rated: RatedBatch, parties: Array) -> tuple[Array, Array]:
    """Whether each match's sides have parties of different sizes, and the widest range within one."""
    batch = rated.batch
    chosen = np.flatnonzero((parties > 0) & rated.is_rated[batch.owner])
    keys = np.array([parties[chosen], batch.seats["team"][chosen], batch.owner[chosen]])
    order = np.lexsort(keys)
    starts = np.flatnonzero(np.diff(keys[:, order], prepend=-1).any(axis=0))
    (_, team, match), ratings = keys[:, order[starts]], rated.terms["rating_before"][chosen[order]]
    sizes = np.diff(starts, append=len(order))

    widest = np.zeros(len(batch.matches))
    np.maximum.at(widest, match, np.maximum.reduceat(ratings, starts) - np.minimum.reduceat(ratings, starts))
    surplus = np.zeros((len(batch.matches), sizes.max(initial=1) + 1), int)
    np.add.at(surplus, (match, sizes), np.where(team == 1, 1, -1))
    return np.count_nonzero(surplus[:, 2:], axis=1) > 0, widest


def _beside_lobbies(
    rated: RatedBatch, lobbies: Mapping[str, Mapping[int, LobbyPlace]]
) -> tuple[Array, Array]:
    """Whether anyone in each match changed sides, and each line's party: its lobby's, if it names none."""
    batch, moved = rated.batch, np.zeros(len(rated.unrated), bool)
    seats, parties = batch.seats[["player", "team"]], batch.seats["party"].copy()
    for n, match_id in enumerate(batch.match_ids):
        if lobby := lobbies.get(match_id):
            own = slice(batch.bounds[n], batch.bounds[n + 1])
            places = [
                (lobby.get(player, LobbyPlace(None, None)), team) for player, team in seats[own].tolist()
            ]
            moved[n] = len({team == place.team for place, team in places if place.team}) > 1
            if not parties[own].any():
                parties[own] = [place.party or 0 for place, _ in places]
    return moved, parties
