"""Gives a sheet's rows their ids and times, so that they keep both when the sheet is imported again.

An id is made of the day and the line-up, and a number if that line-up played again. It leaves out the winner,
so a row that is given its result later completes its match.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import count, pairwise
from typing import NamedTuple

from more_itertools import map_reduce, split_after

from ratings.core.records import SIDES
from ratings.core.reports import MatchReport

PREFIX = "sheet-"
SECOND = timedelta(seconds=1)
# The times that are made up for a day's matches are all this close to its midnight.
MADE_UP_WITHIN = timedelta(hours=3)
# Rows with no date count as played on this day, which is before any date that a file can give.
UNDATED_START = datetime(1970, 1, 2, tzinfo=UTC)

Seats = frozenset[tuple[str, int | None]]


class StoredRow(NamedTuple):
    match_id: str
    played_at: datetime
    fingerprint: str
    has_result: bool
    # Its day and line-up, as its id has them unless it has been read again since.
    stem: str

    @property
    def day(self) -> str:
        return self.stem.split("-")[1]

    @property
    def line_up(self) -> str:
        return self.stem.split("-")[2]


class Digests(NamedTuple):
    """By these a row is known again."""

    # Its cells as they were typed, and how those were read.
    typed: int
    reading: int
    # Only who beat whom.
    outcome: int


@dataclass(slots=True, eq=False)
class SheetRow:
    """A row's report has an empty id, and midnight for a time, unless the sheet gave them."""

    number: int
    day: date
    has_only_a_date: bool
    report: MatchReport
    digests: Digests
    stored: StoredRow | None = None
    # It is a stored match that has been altered in the sheet, so it must not be imported.
    has_changed: bool = False
    # It is a stored match whose cells are now read in another way.
    reads_differently: bool = False
    # It is stored just as it was typed, but one of its players has been erased since.
    is_settled: bool = False

    @property
    def seats(self) -> Seats:
        return frozenset((line.player_id, line.team) for line in self.report.lines)

    @property
    def is_undated(self) -> bool:
        return self.day == UNDATED_START.date()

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
    days = [row.day for row in rows if not row.is_undated]
    steps = [(later > day) - (later < day) for day, later in pairwise(days)]
    return rows[::-1] if sum(steps) < 0 else rows


def find_stored(rows: list[SheetRow], stored: Sequence[StoredRow]) -> list[StoredRow]:
    """Pairs rows with the stored matches that they repeat or complete, and returns the other matches."""
    unclaimed = map_reduce(stored, lambda match: match.stem)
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
    return [match for matches in unclaimed.values() for match in matches]


def give_ids(rows: list[SheetRow], taken: Container[str]) -> None:
    numbers = defaultdict[str, "count[int]"](lambda: count(1))
    for row in rows:
        stem = row.stem
        ids = (stem if number == 1 else f"{stem}-{number}" for number in numbers[stem])
        match_id = row.stored.match_id if row.stored else next(id_ for id_ in ids if id_ not in taken)
        row.report = row.report._replace(match_id=match_id)


def give_times(rows: list[SheetRow], stored: Sequence[StoredRow]) -> None:
    """A stored row keeps its time, and the rows of its day that are new fit in around it."""
    stored_by_day = map_reduce(stored, lambda match: match.day, lambda match: match.played_at)
    for day, own in map_reduce((row for row in rows if row.has_only_a_date), lambda row: row.day).items():
        midnight, is_undated = own[0].report.played_at, own[0].is_undated
        reach = timedelta(days=360 if is_undated else 1)
        times = (row.stored and row.stored.played_at for row in own)
        kept = [at if at and abs(at - midnight) < reach else None for at in times]
        made_up_until = midnight + (reach if is_undated else MADE_UP_WITHIN)
        others = (at for at in stored_by_day.get(f"{day:%Y%m%d}", ()) if at < made_up_until)
        for row, at in zip(own, fit_in(kept, max([midnight - SECOND, *others])), strict=True):
            # A stored match may have a real time, which a bare day would hide.
            played_on = row.report.played_on if abs(at - midnight) < MADE_UP_WITHIN else None
            row.report = row.report._replace(played_at=at, played_on=played_on)


def fit_in(kept: Sequence[datetime | None], latest: datetime) -> Iterator[datetime]:
    """Fills each gap with times a second apart, or closer. Those at the end come after `latest` too."""
    last = None
    for run in split_after(kept, bool):
        end = run[-1]
        if end and last and last < end:
            step = min(SECOND, (end - last) / len(run))
        elif end:
            step, last = SECOND, end - len(run) * SECOND
        else:
            step, last = SECOND, max(last or latest, latest)
        for at in run:
            last = at or last + step
            yield last


def find_changed(
    rows: list[SheetRow], unclaimed: list[StoredRow], seats_of: Callable[[Collection[str]], dict[str, Seats]]
) -> None:
    """Pairs stored matches that are no longer in the sheet with the rows that have taken their place."""
    last_known = max((position for position, row in enumerate(rows) if row.stored), default=None)
    new = [(position, row) for position, row in enumerate(rows) if not row.stored]
    if not new:
        return
    days, first_day = {f"{row.day:%Y%m%d}" for _, row in new}, f"{min(row.day for row in rows):%Y%m%d}"
    by_day = map_reduce(unclaimed, lambda match: match.day)
    by_line_up = map_reduce(unclaimed, lambda match: match.line_up)
    seats = seats_of([match.match_id for match in unclaimed if match.day in days])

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
        for match in by_line_up.get(row.stem.split("-")[2], ()) if last_known is not None else ():
            # A sheet that drops its oldest rows may well repeat their line-ups at its other end.
            is_growth = position > (last_known or 0) and match.day < first_day
            if not is_growth and row.is_game_of(match, at_any_time=True):
                pairs.append((0.5, row, match))

    paired = set()
    for _, row, match in sorted(pairs, key=lambda pair: pair[0]):
        if not row.stored and match not in paired:
            row.stored, row.has_changed = match, True
            paired.add(match)


def find_misread(
    rows: list[SheetRow], unclaimed: list[StoredRow], seats_of: Callable[[Collection[str]], dict[str, Seats]]
) -> None:
    """For matches whose cells were not recorded: pairs them with rows that another reading would explain."""
    new = [row for row in rows if not row.stored]
    if not (new and unclaimed):
        return
    seats = seats_of([match.match_id for match in unclaimed])
    by_letters = map_reduce(unclaimed, lambda match: _letters_of(seats.get(match.match_id, frozenset())))
    pairs = []
    for row in new:
        alike = by_letters.get(_letters_of(row.seats), [])
        if match := next((match for match in alike if _is_another_reading(row, match)), None):
            alike.remove(match)
            pairs.append((row, match))
    # Another reading changes many rows at once. One or two such rows among many are more likely edits.
    if len(pairs) > 2 or (2 * len(pairs) > len(new) and len(new) == len(rows)):
        for row, match in pairs:
            row.stored, row.reads_differently = match, True


def _letters_of(seats: Seats) -> tuple[str, ...]:
    """Each side has the same letters, however its cell is parted into names."""
    ids = ("".join(player_id for player_id, team in seats if team == side) for side in SIDES)
    return tuple("".join(sorted(filter(str.isalnum, text.casefold()))) for text in ids)


def _is_another_reading(row: SheetRow, match: StoredRow) -> bool:
    day = f"{row.day:%Y%m%d}"
    if match.line_up != row.stem.split("-")[2]:
        return match.day == day
    shift = abs(row.report.played_at - match.played_at)
    is_other_zone = (
        not row.has_only_a_date and shift < timedelta(days=1) and not shift % timedelta(minutes=15)
    )
    is_other_order = match.day != day and match.day == f"{row.day:%Y%d%m}"
    return (is_other_zone or is_other_order) and row.is_game_of(match, at_any_time=True)


def stem_of(match_id: str) -> str:
    return "-".join(match_id.split("-")[:3])
