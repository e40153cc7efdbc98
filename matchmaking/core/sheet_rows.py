"""Gives a sheet's rows their ids and times, so that they keep both when the sheet is imported again.

An id is made of the day and the line-up, and a number if that line-up played again. It leaves out the winner,
so a row that is given its result later completes its match.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import count, pairwise
from typing import NamedTuple

from more_itertools import map_reduce, split_after

from ratings.core.reports import MatchReport

PREFIX = "sheet-"
SECOND = timedelta(seconds=1)
# The times that are made up for a day's matches are all this close to its midnight.
MADE_UP_WITHIN = timedelta(hours=3)

Seats = frozenset[tuple[str, int | None]]


class StoredRow(NamedTuple):
    match_id: str
    played_at: datetime
    fingerprint: str
    has_result: bool


@dataclass(slots=True, eq=False)
class SheetRow:
    """A row's report has an empty id, and midnight for a time, unless the sheet gave them."""

    number: int
    day: date
    has_only_a_date: bool
    report: MatchReport
    stored: StoredRow | None = None
    # It is a stored match that has been altered in the sheet, so it must not be imported.
    has_changed: bool = False

    @property
    def seats(self) -> Seats:
        return frozenset((line.player_id, line.team) for line in self.report.lines)

    @property
    def stem(self) -> str:
        line_up = hashlib.sha256(repr(sorted(self.seats)).encode()).hexdigest()[:6]
        return f"{PREFIX}{self.day:%Y%m%d}-{line_up}"

    def is_game_of(self, stored: StoredRow, *, at_any_time: bool = False, as_roster: bool = False) -> bool:
        report = self.report
        if self.has_only_a_date or at_any_time:
            report = report._replace(played_at=stored.played_at)
        if as_roster:
            report = report._replace(lines=tuple(line._replace(result=None) for line in report.lines))
        return report.fingerprint() == stored.fingerprint


def oldest_first(rows: list[SheetRow]) -> list[SheetRow]:
    """Reads the rows in the direction in which most of their dates run."""
    steps = [(later.day > row.day) - (later.day < row.day) for row, later in pairwise(rows)]
    return rows[::-1] if sum(steps) < 0 else rows


def identify(
    rows: list[SheetRow], stored: Sequence[StoredRow], seats_of: Callable[[Collection[str]], dict[str, Seats]]
) -> None:
    """Gives an id to each of these rows, which have none. `stored` are all the matches with such ids."""
    unclaimed = map_reduce(stored, lambda match: _stem_of(match.match_id))
    stems = [row.stem for row in rows]
    for as_roster in (False, True):
        for row, stem in zip(rows, stems, strict=True):
            if row.stored:
                continue
            for match in unclaimed.get(stem, ()):
                if row.is_game_of(match, as_roster=as_roster):
                    row.stored = match
                    unclaimed[stem].remove(match)
                    break
    if not all(row.stored for row in rows):
        _find_changed(rows, [match for matches in unclaimed.values() for match in matches], seats_of)

    taken, numbers = {match.match_id for match in stored}, defaultdict[str, "count[int]"](lambda: count(1))
    for row, stem in zip(rows, stems, strict=True):
        ids = (stem if number == 1 else f"{stem}-{number}" for number in numbers[stem])
        match_id = row.stored.match_id if row.stored else next(id_ for id_ in ids if id_ not in taken)
        row.report = row.report._replace(match_id=match_id)


def give_times(rows: list[SheetRow], stored: Sequence[StoredRow]) -> None:
    """A stored row keeps its time, and the rows of its day that are new fit in around it."""
    stored_by_day = map_reduce(stored, lambda match: _day_of(match.match_id), lambda match: match.played_at)
    for day, own in map_reduce((row for row in rows if row.has_only_a_date), lambda row: row.day).items():
        midnight, last = own[0].report.played_at, None

        def kept_time(row: SheetRow, midnight: datetime = midnight) -> datetime | None:
            is_kept = row.stored and abs(row.stored.played_at - midnight) < timedelta(days=1)
            return row.stored.played_at if row.stored and is_kept else None

        for run in split_after(own, kept_time):
            end = kept_time(run[-1])
            if end and last and last < end:
                step = min(SECOND, (end - last) / len(run))
            elif end:
                step, last = SECOND, end - len(run) * SECOND
            else:
                others = (
                    at for at in stored_by_day.get(f"{day:%Y%m%d}", ()) if at < midnight + MADE_UP_WITHIN
                )
                step, last = SECOND, max([last or midnight - SECOND, *others])
            for row in run:
                last = kept_time(row) or last + step
                row.report = row.report._replace(played_at=last)


def _find_changed(
    rows: list[SheetRow], unclaimed: list[StoredRow], seats_of: Callable[[Collection[str]], dict[str, Seats]]
) -> None:
    """Pairs stored matches that are no longer in the sheet with the rows that have taken their place."""
    last_known = max((position for position, row in enumerate(rows) if row.stored), default=None)
    new = [(position, row) for position, row in enumerate(rows) if not row.stored]
    days, first_day = {f"{row.day:%Y%m%d}" for _, row in new}, f"{min(row.day for row in rows):%Y%m%d}"
    by_day = map_reduce(unclaimed, lambda match: _day_of(match.match_id))
    by_line_up = map_reduce(unclaimed, lambda match: _line_up_of(match.match_id))
    seats = seats_of([match.match_id for match in unclaimed if _day_of(match.match_id) in days])

    pairs: list[tuple[float, SheetRow, StoredRow]] = []
    for position, row in new:
        for match in by_day.get(f"{row.day:%Y%m%d}", ()):
            ours, theirs = row.seats, seats.get(match.match_id, frozenset())
            differences = max(len(ours - theirs), len(theirs - ours))
            shares_a_player = not dict(ours).keys().isdisjoint(dict(theirs))
            # With no row in common, this may be another sheet of the same night, so little may differ.
            is_close = differences <= 1 and (row.has_only_a_date or row.report.played_at == match.played_at)
            if shares_a_player and (last_known is not None or is_close):
                pairs.append((differences, row, match))
        for match in by_line_up.get(_line_up_of(row.stem), ()) if last_known is not None else ():
            # A sheet that drops its oldest rows may well repeat their line-ups at its other end.
            is_growth = position > (last_known or 0) and _day_of(match.match_id) < first_day
            if not is_growth and row.is_game_of(match, at_any_time=True):
                pairs.append((0.5, row, match))

    paired = set()
    for _, row, match in sorted(pairs, key=lambda pair: pair[0]):
        if not row.stored and match not in paired:
            row.stored, row.has_changed = match, True
            paired.add(match)


def _stem_of(match_id: str) -> str:
    return "-".join(match_id.split("-")[:3])


def _day_of(match_id: str) -> str:
    return match_id.split("-")[1]


def _line_up_of(match_id: str) -> str:
    return match_id.split("-")[2]
