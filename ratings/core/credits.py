"""Points of mean rating that a rule set counts for a side, besides its players' ratings.

They enter the win chance and the balancer's choice. They never change a rating.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ratings.core.batches import Batch
from ratings.core.ledger import Array


class Credits(NamedTuple):
    """The fields have the names under which a rule set stores them."""

    # For each player that the other side lacks.
    short_side_credit: float = 0.0
    # For each teammate that a side's players queued with, as a mean over the side.
    party_credit: float = 0.0
    # For side 1, by mode.
    side_credits: Mapping[str, float] = {}

    def __bool__(self) -> bool:
        return bool(self.short_side_credit or self.party_credit or any(self.side_credits.values()))

    def head_starts(self, batch: Batch) -> Array:
        """Gives the points that side 1 gains in each match. A late joiner counts like anyone else."""
        matches = batch.matches
        points = self.short_side_credit * np.subtract(*batch.side_sizes).astype(float)
        if self.party_credit:
            points += self.party_credit * party_leads(batch)
        for mode, credit in self.side_credits.items():
            points += credit * ((matches["mode"] == mode) & ~matches["winners_first"])
        return points


NO_CREDITS = Credits()


def party_leads(batch: Batch) -> Array:
    """Gives how many more teammates side 1's players queued with than side 2's, each as a mean."""
    seats, teammates = batch.seats, np.zeros(len(batch.seats))
    (in_parties,) = seats["party"].nonzero()
    if len(in_parties):
        keys = np.array([batch.owner[in_parties], seats["team"][in_parties], seats["party"][in_parties]])
        _, party, sizes = np.unique(keys, axis=1, return_inverse=True, return_counts=True)
        teammates[in_parties] = sizes[party.ravel()] - 1
    mean_1, mean_2 = batch.side_means(teammates)
    return mean_1 - mean_2
