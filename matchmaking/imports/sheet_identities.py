"""Finds each row's stored match, and gives the rows the ids and times that they lack."""

from collections.abc import Mapping

from more_itertools import flatten, map_reduce

from elefrac_admin.errors import Refusal
from matchmaking.core import sheet_rows
from matchmaking.core.sheet_rows import SheetRow, StoredRow
from matchmaking.core.sheet_versions import ENOUGH_IN_COMMON, continues, start_of_run
from matchmaking.imports.sheet_memory import SheetMemory, named_matches, seats_of
from ratings.core.days import is_undated


def identify(rows: list[SheetRow], memory: SheetMemory, kept_ids: Mapping[int, str]) -> None:
    """`kept_ids` has, by row number, the ids of the rows that are being read again."""
    for row in rows:
        row.report = row.report._replace(match_id=row.report.match_id or kept_ids.get(row.number, ""))
    unnamed = [row for row in rows if not row.report.match_id]
    _find_by_id([row for row in rows if row.report.match_id], memory)
    given_ids = {row.report.match_id for row in rows}
    candidates = [match for match in _without_dropped(unnamed, memory) if match.match_id not in given_ids]
    unclaimed = sheet_rows.find_stored(unnamed, candidates)
    unclaimed = _find_by_cells(unnamed, unclaimed, memory)
    _find_by_outcomes(rows, memory)

    # A match that no sheet is known to have may be another game's, which only its mode shows.
    modes = {row.report.mode for row in unnamed}
    unrecorded = [match for match in unclaimed if memory.unclaimed_modes.get(match) in modes]
    sheet_rows.find_misread(unnamed, unrecorded, seats_of)
    claimed = {row.stored for row in rows}
    gone = [match for match in unclaimed if match in memory.rows] + unrecorded
    sheet_rows.find_changed(unnamed, [match for match in gone if match not in claimed], seats_of)

    sheet_rows.give_ids(unnamed, {*(match.match_id for match in memory.generated), *kept_ids.values()})
    sheet_rows.give_times(rows, memory.generated)


def _find_by_id(rows: list[SheetRow], memory: SheetMemory) -> None:
    stored = named_matches([row.report.match_id for row in rows])
    recorded = {match.match_id: digests for match, digests in memory.rows.items()}
    for row in rows:
        row.stored = stored.get(row.report.match_id)
        if was := recorded.get(row.report.match_id):
            row.reads_differently = row.digests.typed == was.typed and row.digests.reading != was.reading


def _without_dropped(rows: list[SheetRow], memory: SheetMemory) -> list[StoredRow]:
    """With no dates, a new row could be taken for a like one that the sheet has dropped from its top."""
    undated = [row.digests for row in rows if row.is_undated]
    stored = {match: digests for match, digests in memory.rows.items() if is_undated(match.played_at)}
    if not (undated and stored):
        return memory.candidates()
    if not continues(list(stored.values()), undated):
        raise Refusal(
            "These rows have no dates, and do not continue the sheet with these titles that was imported "
            "before. If this is another sheet, give it a name with --source."
        )
    first_rows = [digests.outcome for digests in undated[: 2 * ENOUGH_IN_COMMON]]
    start = start_of_run(first_rows, [digests.outcome for digests in stored.values()])
    dropped = set(list(stored)[: start or 0]) if len(first_rows) >= ENOUGH_IN_COMMON else set()
    return [match for match in memory.candidates() if match not in dropped]


def _find_by_cells(rows: list[SheetRow], unclaimed: list[StoredRow], memory: SheetMemory) -> list[StoredRow]:
    """Pairs rows with the matches that were typed just as they are, and returns the other matches."""
    by_typed = map_reduce(unclaimed, lambda match: memory.rows[match].typed if match in memory.rows else None)
    for row in rows:
        if not row.stored and by_typed.get(row.digests.typed):
            row.stored = by_typed[row.digests.typed].pop(0)
            row.reads_differently = row.digests.reading != memory.rows[row.stored].reading
            row.is_settled = not row.reads_differently
    return list(flatten(by_typed.values()))


def _find_by_outcomes(rows: list[SheetRow], memory: SheetMemory) -> None:
    """Stored games that come again in the same order, with other times or ids, are the same games."""
    claimed = {row.stored.match_id for row in rows if row.stored}
    for stored in (memory.rows, *memory.others):
        gone = [match for match in stored if match.match_id not in claimed]
        if not gone or (stored is not memory.rows and len(gone) < len(stored)):
            continue
        new = sorted((row for row in rows if not row.stored), key=lambda row: row.report.played_at)
        start = start_of_run([stored[match].outcome for match in gone], [row.digests.outcome for row in new])
        pairs = [] if start is None else list(zip(new[start:], gone, strict=False))
        is_same_day = stored is memory.rows and all(f"{row.day:%Y%m%d}" == match.day for row, match in pairs)
        if len(pairs) >= ENOUGH_IN_COMMON or (is_same_day and not claimed):
            for row, match in pairs:
                row.stored, row.reads_differently = match, True
                claimed.add(match.match_id)
