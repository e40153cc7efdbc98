"""Sets the sides as played against the closest split of the same lobby, on the ratings from before it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from matchmaking.core.health.closest_gaps import closest_gaps
from matchmaking.core.health.sum_tables import SumTable, add_up, tabulate
from matchmaking.core.splits import TIE
from matchmaking.core.tier_draft import drafted_order
from ratings.core import scoring
from ratings.core.batches import RatedBatch
from ratings.core.ledger import Array
from ratings.core.records import Winner

WORST_KEPT = 10
# It is scored on the side with the higher mean rating, which need not be the favourite.
HIGHER_MEAN = scoring.accuracy._replace(label="Higher mean")


class LobbyGaps(NamedTuple):
    """A lobby that is too large to split has its played gap as its balanced one."""

    match_key: int
    timestamp: float
    players: int
    gap_played: float
    gap_balanced: float


class TrialSums(NamedTuple):
    """All that is kept of any number of trials."""

    # Rows for `gap_figures`, by number of players.
    gaps: SumTable
    drafted: SumTable
    # `Sums`, by measure.
    scores: SumTable
    worst: Sequence[Sequence[Any]] = ()

    @classmethod
    def added(cls, parts: Iterable["TrialSums"]) -> "TrialSums":
        listed = list(parts)
        return cls(
            add_up(part.gaps for part in listed),
            add_up(part.drafted for part in listed),
            add_up(part.scores for part in listed),
            worst_of(lobby for part in listed for lobby in part.worst),
        )

    @property
    def widest_gap(self) -> float:
        return LobbyGaps._make(self.worst[0]).gap_played


def trial_sums(rated: RatedBatch, cell: Array, tiers: Mapping[int, str]) -> list[TrialSums]:
    """Sums up rated matches by `cell`, which numbers them from 0 without a gap."""
    batch, (mean_1, mean_2, _) = rated.batch, rated.forecasts.T
    players, played = batch.matches["humans"], abs(mean_1 - mean_2)
    best_difference, balanced = closest_gaps(batch, rated.terms["rating_before"])
    difference = abs(np.subtract(*batch.side_sizes))
    worse = (difference < best_difference) | ((difference == best_difference) & (played + TIE < balanced))
    balanced = np.where(np.isnan(balanced), played, balanced)
    drafted = _drafted_gaps(rated, tiers)

    def gap_tables(gaps: Array, is_worse: Array) -> dict[int, SumTable]:
        known = ~np.isnan(gaps)
        columns = (known, is_worse, played, played**2, gaps, gaps**2)
        sizes = [str(size) for size in range(players.max(initial=0) + 1)]
        return tabulate(cell[known], players[known], sizes, *(column[known] for column in columns))

    gaps, drafts = gap_tables(balanced, worse), gap_tables(drafted, np.zeros_like(worse))
    scores = _score_tables(rated, cell)
    lobbies = (batch.matches["key"], batch.matches["at"] / 1e6, players, played, balanced)
    worst: list[list[Any]] = [[] for _ in range(cell.max(initial=-1) + 1)]
    for n, *lobby in zip(cell.tolist(), *(column.tolist() for column in lobbies), strict=True):
        worst[n].append(lobby)
    return [TrialSums(gaps[n], drafts[n], scores[n], worst_of(own)) for n, own in enumerate(worst)]


def worst_of(lobbies: Iterable[Sequence[Any]]) -> list[LobbyGaps]:
    """The widest gaps first and, of equal ones, the earliest."""
    listed = map(LobbyGaps._make, lobbies)
    return sorted(listed, key=lambda lobby: (-lobby.gap_played, lobby.timestamp))[:WORST_KEPT]


def _drafted_gaps(rated: RatedBatch, tiers: Mapping[int, str]) -> Array:
    """Gives the gap that a tier draft would have left, or NaN for an odd number of players."""
    batch, terms = rated.batch, rated.terms
    weakest_first = np.lexsort(
        (batch.seats["player"], terms["rd_before"], terms["rating_before"], batch.owner)
    )
    players, ratings = batch.seats["player"][weakest_first].tolist(), terms["rating_before"][weakest_first]
    picked: list[int] = []
    for match_id, (first, last) in zip(batch.match_ids, batch.spans(), strict=True):
        is_even = (last - first) % 2 == 0
        picked += drafted_order(players[first:last], tiers, match_id) if is_even else range(last - first)
    first_seat, size = batch.bounds[batch.owner], batch.matches["humans"]
    sign = np.where((np.arange(len(players)) - first_seat) % 2, -1, 1)
    lead = batch.per_match(sign * ratings.take(first_seat + np.array(picked, int)))
    return np.where(size % 2, np.nan, abs(lead) / (size / 2))


def _score_tables(rated: RatedBatch, cell: Array) -> dict[int, SumTable]:
    winner = rated.batch.matches["winner"]
    decided = winner != Winner.DRAW
    mean_1, mean_2, chance = rated.forecasts[decided].T
    measures = [(measure, chance) for measure in scoring.MEASURES]
    measures.append((HIGHER_MEAN, (1 + np.sign(mean_1 - mean_2)) / 2))
    scores = []
    for measure, for_side_1 in measures:
        for_winner = np.where(winner[decided] == Winner.SIDE_1, for_side_1, 1 - for_side_1)
        scores += list(map(measure.score, for_winner.tolist()))
    values, label = np.array(scores, float), np.arange(len(measures)).repeat(len(chance))
    names, cells = [measure.label for measure, _ in measures], np.tile(cell[decided], len(measures))
    return tabulate(cells, label, names, np.ones(len(values), int), values, values**2)
