"""A sheet that people type: one row for each match, with each side's players in a cell."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

from more_itertools import duplicates_everseen, map_reduce

from elefrac_admin.jobs.reporting import Progress
from elefrac_admin.names import tidy_name
from elefrac_admin.tablefile.problems import Problems
from elefrac_admin.tablefile.reader import Row, TableFile
from elefrac_admin.tablefile.times import whole_day
from elefrac_admin.tablefile.values import Unreadable
from elefrac_admin.wording import some_of
from matchmaking.core.sheet_rows import PREFIX, Seats, SheetRow, StoredRow, give_times, identify, oldest_first
from matchmaking.imports.games import FiledMatch, Games, HistoryFile, in_parts
from ratings.core.records import SIDES, Winner, result_for
from ratings.core.reports import MATCH_DETAILS, MAX_ROSTER, MatchReport, ScoreLine
from ratings.models import AddedMode, Match, Participant
from ratings.players.typed_names import TypedNames


class _BadCell(Exception):
    """Its arguments are the column, the value and the problem."""


class Sheet(HistoryFile):
    def __init__(
        self, file: TableFile, progress: Progress, mode: str | None, new_modes: list[AddedMode]
    ) -> None:
        """`mode` is that of the rows that name none."""
        self.file, self.new_modes, self._mode = file, new_modes, mode
        progress("Reading rows")
        read = list(file.rows(may_refuse=False))
        self._names = TypedNames(name for row in read for side in SIDES for name in _names_on(side, row))
        # Rows share their lines, which keeps a long sheet small.
        self._line = cache(self._new_line)
        rows, first_rows = [], dict[str, int]()
        for row in read:
            try:
                rows.append(self._read(row, first_rows))
            except _BadCell as bad:
                file.problems.add(row.number, *bad.args)
        file.problems.refuse_if_any()

        self._rows = oldest_first(rows)
        generated = _stored(external_id__regex=rf"^{PREFIX}[0-9]{{8}}-")
        named = {match.match_id: match for match in _stored(external_id__among=first_rows)}
        for sheet_row in self._rows:
            sheet_row.stored = named.get(sheet_row.report.match_id)
        if unnamed := [row for row in self._rows if not row.report.match_id]:
            identify(unnamed, generated, _seats_of)
        give_times(self._rows, generated)
        self.match_ids = len(self._rows)

    def parts(self, problems: Problems) -> Iterator[Games]:
        return in_parts(FiledMatch(row.number, row.report) for row in self._rows if not row.has_changed)

    def notes(self) -> list[str]:
        notes = self._names.notes()
        if changed := [
            f"row {row.number} was {row.report.match_id}" for row in self._rows if row.has_changed
        ]:
            notes.append(
                f"Rows that have changed since they were imported, and were left out: {some_of(changed)}. "
                "Edit the stored match, or undo its import. If a row is really another game, give it a "
                "match_id."
            )
        return notes + super().notes()

    def _read(self, row: Row, first_rows: dict[str, int]) -> SheetRow:
        values: dict[str, Any] = row.values
        match_id, played_at = values.get("match_id", ""), values["played_at"]
        details: dict[str, Any] = {name: values.get(name) for name in MATCH_DETAILS}
        details["played_on"] = whole_day(played_at)
        report = MatchReport(match_id, played_at, values.get("mode") or self._mode or "", (), **details)
        winner = values.get("winner", report.winner_by_score)
        if report.winner_by_score not in (None, winner):
            scores = f"{report.team_1_score:g} to {report.team_2_score:g}"
            raise _BadCell("winner", int(winner or 0) or "draw", f"the scores, {scores}, say otherwise")

        lines = [
            self._line(player_id, side, winner) for side in SIDES for player_id in self._ids_on(side, row)
        ]
        if twice := next(duplicates_everseen(lines[::-1], key=lambda line: line.player_id), None):
            raise _BadCell(f"team_{twice.team}", twice.player_id, "this player is in the match twice")
        if len(lines) > MAX_ROSTER:
            raise _BadCell("team_1", len(lines), f"a match has at most {MAX_ROSTER} players")
        if match_id and first_rows.setdefault(match_id, row.number) != row.number:
            raise _BadCell("match_id", match_id, f"row {first_rows[match_id]} has this id already")
        day, is_midnight = self.file.as_local(played_at).date(), self.file.is_midnight(played_at)
        return SheetRow(row.number, day, is_midnight, report._replace(lines=tuple(lines)))

    def _ids_on(self, side: int, row: Row) -> Iterator[str]:
        names = _names_on(side, row)
        if not names:
            raise _BadCell(f"team_{side}", None, "expected this side's players")
        for name in names:
            try:
                yield self._names.id_of(name)
            except Unreadable as problem:
                raise _BadCell(f"team_{side}", name, str(problem)) from None

    def _new_line(self, player_id: str, side: int, winner: Winner | None) -> ScoreLine:
        """However a known player's name was typed, they keep the one that they have."""
        name = tidy_name(player_id) if self._names.is_new(player_id) else ""
        return ScoreLine(player_id, name or None, side, None if winner is None else result_for(side, winner))


def _names_on(side: int, row: Row) -> list[str]:
    cells = (names for column, names in row.values.items() if column.partition(" ")[0] == f"team_{side}")
    return [name for names in cells for name in names]


def _stored(**wanted: Any) -> list[StoredRow]:
    matches = Match.objects.filter(**wanted).order_by("played_at", "pk")
    return list(
        map(StoredRow._make, matches.values_list("external_id", "played_at", "fingerprint", "has_result"))
    )


def _seats_of(match_ids: Collection[str]) -> dict[str, Seats]:
    lines = Participant.objects.filter(match__external_id__among=match_ids)
    rows = lines.values_list("match__external_id", "account__external_id", "team")
    return map_reduce(rows, lambda row: row[0], lambda row: row[1:], frozenset)
