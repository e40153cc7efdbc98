"""The parties in many matches at once, as arrays."""

from typing import NamedTuple

import numpy as np

from ratings.core.batches import Batch
from ratings.core.ledger import Array


class Parties(NamedTuple):
    """Each array has an entry for each party, match by match. A party on both sides counts as two."""

    match: Array
    team: Array
    size: Array
    # The seats of one party after another, and where each party's begin.
    seats: Array
    starts: Array

    @classmethod
    def of(cls, batch: Batch, numbers: Array, *, with_solos: bool = False) -> "Parties":
        """`numbers` gives each seat's party within its match, or 0."""
        if with_solos:
            numbers = np.where(numbers == 0, -2 - np.arange(len(numbers)), numbers)
        seats = np.flatnonzero(numbers)
        keys = np.array([numbers[seats], batch.seats["team"][seats], batch.owner[seats]])
        order = np.lexsort(keys)
        starts = np.flatnonzero(np.diff(keys[:, order], prepend=-1).any(axis=0))
        _, team, match = keys[:, order[starts]]
        return cls(match, team, np.diff(starts, append=len(order)), seats[order], starts)

    def reduce(self, how: np.ufunc, of_seats: Array) -> Array:
        return how.reduceat(of_seats[self.seats], self.starts)
