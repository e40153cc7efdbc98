"""Boils rated history down to sums for each UTC day, mode and maker, so that a page only adds them up.

A long range of days would still be slow, so the days of each *stretch* are added up beforehand. A stretch
is a week, cut in two where a month begins, so that charts by week and by month can both use it.
"""

from calendar import monthrange
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
from more_itertools import map_reduce

from matchmaking.core.health.fairness import Groups, band_sums
from matchmaking.core.health.sum_tables import SumTable, add_up
from matchmaking.core.health.trials import TrialSums, trial_sums
from matchmaking.core.makers import Maker
from ratings.core.batches import RatedBatch
from ratings.core.days import DAY, days_and_modes

ALL_MODES = ""


class Cell(NamedTuple):
    """A day on which one batch ends and the next begins has two cells for a mode."""

    day: date
    mode: str
    maker: Maker
    matches: int
    trials: TrialSums
    bands: SumTable
    groups: SumTable


def cells_of(
    rated: RatedBatch, groups: Groups, tiers: Mapping[int, str], makers: Mapping[int, Maker]
) -> list[Cell]:
    """Give it rated matches only, and who made each one's sides, by its key.

    Each match is in a cell of its mode, and in one of `ALL_MODES`.
    """
    places, place = days_and_modes(rated.batch.matches)
    kinds_of_maker = list(Maker)
    maker = np.array([kinds_of_maker.index(makers[key]) for key in rated.batch.matches["key"].tolist()])
    pairs, cell = np.unique(place * len(Maker) + maker, return_inverse=True)
    trials, bands, kinds = trial_sums(rated, cell, tiers), band_sums(rated, cell), groups.sums(rated, cell)
    cells = []
    for n, (pair, matches) in enumerate(zip(pairs.tolist(), np.bincount(cell).tolist(), strict=True)):
        where, who = divmod(pair, len(Maker))
        day, mode = places[where]
        cells.append(Cell(day, mode, kinds_of_maker[who], matches, trials[n], bands[n], kinds[n]))
    by_day = map_reduce(cells, lambda cell: (cell.day, cell.maker))
    return cells + [_added(day, ALL_MODES, own) for (day, _), own in by_day.items()]


def stretch_of(day: date) -> tuple[date, date]:
    """Returns the first and last day of this day's stretch."""
    back = min(day.weekday(), day.day - 1)
    ahead = min(6 - day.weekday(), monthrange(day.year, day.month)[1] - day.day)
    return day - back * DAY, day + ahead * DAY


def stretch_cells(cells: Iterable[Cell]) -> list[Cell]:
    """Makes a cell for each stretch, mode and maker, dated by its first day."""
    stretches = map_reduce(cells, lambda cell: (stretch_of(cell.day)[0], cell.mode, cell.maker))
    return [_added(day, mode, own) for (day, mode, _), own in stretches.items()]


def _added(day: date, mode: str, cells: Sequence[Cell]) -> Cell:
    return Cell(
        day,
        mode,
        cells[0].maker,
        sum(cell.matches for cell in cells),
        TrialSums.added(cell.trials for cell in cells),
        add_up(cell.bands for cell in cells),
        add_up(cell.groups for cell in cells),
    )
