"""Boils rated history down to sums for each UTC day and mode, so that a page only has to add them up.

A long range of days would still be slow, so the days of each *stretch* are added up beforehand. A stretch
is a week, cut in two where a month begins, so that charts by week and by month can both use it.

Splitting and drafting each lobby is most of the work. So a cell carries a fingerprint of its matches and
their ratings, and one whose fingerprint is already known is not split again.
"""

import hashlib
from array import array
from calendar import monthrange
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import groupby
from typing import NamedTuple

from more_itertools import chunked, map_reduce

from matchmaking.core.health.fairness import Groups, band_sums, group_sums
from matchmaking.core.health.sum_tables import SumTable, add_up
from matchmaking.core.health.trials import MATCHES_AT_ONCE, TrialSums, prediction_of, trial_of
from ratings.core.days import DAY, day_of
from ratings.core.replay import Outcome

ALL_MODES = ""
# Raise it when a trial or its sums come to be worked out differently, so that no older one is kept.
METHOD = 1


class Cell(NamedTuple):
    """A very busy day has several cells for one mode."""

    day: date
    mode: str
    matches: int
    trials: TrialSums
    bands: SumTable
    groups: SumTable
    fingerprint: str = ""


def cells_of(
    outcomes: Iterable[Outcome], groups: Groups, tiers: Mapping[int, str], known: Mapping[str, TrialSums]
) -> Iterator[Cell]:
    """From rated outcomes in order. Each match is in a cell of its mode, and in one of `ALL_MODES`."""
    for day, of_day in groupby(outcomes, lambda outcome: day_of(outcome.match.played_at)):
        for batch in chunked(of_day, MATCHES_AT_ONCE):
            sided = [(outcome, groups.sides_in(outcome)) for outcome in batch]
            by_mode = map_reduce(sided, lambda entry: str(entry[0].match.mode))
            cells = [_cell(day, mode, own, tiers, known) for mode, own in by_mode.items()]
            yield from cells
            yield _added(day, ALL_MODES, cells)


def stretch_of(day: date) -> tuple[date, date]:
    """Its first and last day."""
    back = min(day.weekday(), day.day - 1)
    ahead = min(6 - day.weekday(), monthrange(day.year, day.month)[1] - day.day)
    return day - back * DAY, day + ahead * DAY


def stretch_cells(cells: Iterable[Cell]) -> list[Cell]:
    """One for each stretch and mode, dated by its first day."""
    stretches = map_reduce(cells, lambda cell: (stretch_of(cell.day)[0], cell.mode))
    return [_added(day, mode, own) for (day, mode), own in stretches.items()]


def _added(day: date, mode: str, cells: Sequence[Cell]) -> Cell:
    return Cell(
        day,
        mode,
        sum(cell.matches for cell in cells),
        TrialSums.added(cell.trials for cell in cells),
        add_up(cell.bands for cell in cells),
        add_up(cell.groups for cell in cells),
    )


def _cell(
    day: date,
    mode: str,
    sided: Sequence[tuple[Outcome, dict[str, int]]],
    tiers: Mapping[int, str],
    known: Mapping[str, TrialSums],
) -> Cell:
    outcomes, sides = zip(*sided, strict=True)
    fingerprint, predictions = _fingerprint(outcomes, tiers), list(map(prediction_of, outcomes))
    trials = known.get(fingerprint) or TrialSums.of([trial_of(outcome, tiers) for outcome in outcomes])
    groups = group_sums(zip(predictions, sides, strict=True))
    return Cell(day, mode, len(outcomes), trials, band_sums(predictions), groups, fingerprint)


def _fingerprint(outcomes: Iterable[Outcome], tiers: Mapping[int, str]) -> str:
    """Of everything that `trial_of` reads."""
    digest = hashlib.sha256(str(METHOD).encode())
    for outcome in outcomes:
        match = outcome.match
        seats = [(human.player, human.team, human.party, tiers.get(human.player)) for human in match.humans]
        digest.update(repr((match.key, match.match_id, match.winner, seats)).encode())
        numbers = array("d", (match.played_at.timestamp(), *(outcome.forecast or ())))
        for change in outcome.changes:
            numbers.extend((change.rating_before, change.rd_before))
        digest.update(numbers)
    return digest.hexdigest()
