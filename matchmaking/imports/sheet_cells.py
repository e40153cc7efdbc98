"""Reads a sheet's rows as games between names, before anyone has said whom the names mean."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from more_itertools import duplicates_everseen, unique_everseen

from elefrac_admin.errors import Refusal
from elefrac_admin.logs import printable
from elefrac_admin.tablefile.reader import Row, TableFile
from elefrac_admin.tablefile.times import whole_day
from elefrac_admin.tablefile.values import Unreadable, read_id, word_of
from matchmaking.core import name_lists
from matchmaking.core.scores import read_final_score
from matchmaking.core.sheet_rows import UNDATED_START
from matchmaking.imports.layouts import SHEET, WINNER_EXPECTED, WINNERS_SHEET, Verdict, side_columns
from ratings.core.records import SIDES, Winner
from ratings.core.reports import MAX_ROSTER, MatchReport
from ratings.players.typed_names import TypedNames

Scores = tuple[float, float]


class BadCell(Exception):
    """Its arguments are the column, the value and the problem."""


class TypedGame(NamedTuple):
    number: int
    # It has no lines yet.
    report: MatchReport
    sides: list[list[str]]
    winner: Winner | None


class SheetCells:
    def __init__(self, file: TableFile, mode: str | None, names: TypedNames) -> None:
        """`mode` is that of the rows that name none."""
        self._file, self._mode = file, mode
        self._winners_first = file.has_column("winners")
        self.side_columns = side_columns(WINNERS_SHEET if self._winners_first else SHEET)
        self._rows = list(file.rows(may_refuse=False))
        cells = dict.fromkeys(
            cell for row in self._rows for c in self.side_columns for cell in _cells(c, row)
        )
        self._lists = _name_lists(file.source.names_between, list(cells), names)
        self._names_in = cache(self._read_names)
        self._has_sets = len(file.titles_of("final_score")) > 1
        self._unread_scores: list[int] = []
        finals = [scores for row in self._rows if (scores := self._final_score(row))]
        self._winners_score_is_first = all(first >= second for first, second in finals)
        # Where players have numbers, a winner's 2 may be one of them, and not a side.
        verdicts = [(row, row.values["winner"]) for row in self._rows if "winner" in row.values]
        named = [verdict for row, verdict in verdicts if self._side_named(verdict, row)]
        self._winners_are_names = 2 * len(named) > len(verdicts) and any(v.winner is None for v in named)
        self._refuse_unclear_numbers([verdict for _, verdict in verdicts])

    def games(self) -> Iterator[TypedGame]:
        """A bad row is left out, and added to the file's problems."""
        for row in self._rows:
            try:
                yield self._game(row)
            except BadCell as bad:
                self._file.problems.add(row.number, *bad.args)

    def notes(self) -> list[str]:
        notes = []
        if self._lists.doubt:
            name, separator = self._lists.doubt
            notes.append(
                f"Names such as {printable(name)!r} were each read as one player, because the site has "
                f"players of those names. If they are lists, use --names-between '{separator}'."
            )
        if rows := self._unread_scores:
            notes.append(
                f"Scores that could not be read, and were left out: {len(rows):,}, such as in row {rows[0]}."
            )
        return notes

    def _refuse_unclear_numbers(self, verdicts: list[Verdict]) -> None:
        texts = {verdict.text for verdict in verdicts}
        if {"0", "1"} <= texts and "2" not in texts and not self._winners_are_names:
            raise Refusal(
                "The winners are 0 and 1. If 1 means that the first side won, use --value 0=2. If 0 is the "
                "first side and 1 the second, use --value 0=1 --value 1=2. If 0 is a draw, use "
                "--value 0=draw."
            )

    def _game(self, row: Row) -> TypedGame:
        values: dict[str, Any] = row.values
        sides = [self._side(column, row) for column in self.side_columns]
        if sum(map(len, sides)) > MAX_ROSTER:
            raise BadCell(
                self.side_columns[0], sum(map(len, sides)), f"a match has at most {MAX_ROSTER} players"
            )
        winner, scores = self._outcome(row)
        played_at = values.get("played_at", UNDATED_START)
        report = MatchReport(
            values.get("match_id", ""),
            played_at,
            values.get("mode") or self._mode or "",
            (),
            team_1_score=scores[0],
            team_2_score=scores[1],
            map=values.get("map"),
            duration=values.get("duration"),
            played_on=whole_day(played_at),
            winners_first=self._winners_first,
        )
        if winner is not None and report.winner_by_score not in (None, winner):
            column = "winners" if self._winners_first else "winner"
            stated = ", ".join(sides[0]) if self._winners_first else int(winner) or "draw"
            raise BadCell(column, stated, f"the scores, {scores[0]:g} to {scores[1]:g}, say otherwise")
        return TypedGame(row.number, report, sides, report.winner_by_score if winner is None else winner)

    def _side(self, column: str, row: Row) -> list[str]:
        """One player may fill two positions of a side, but a cell that lists them twice has a slip."""
        names = []
        for cell in _cells(column, row):
            listed = self._names_in(column, cell)
            if twice := next(duplicates_everseen(listed, key=word_of), None):
                raise BadCell(column, twice, "this player is in the match twice")
            names += listed
        if not names:
            raise BadCell(column, None, "expected this side's players")
        return list(unique_everseen(names, key=word_of))

    def _read_names(self, column: str, cell: str) -> list[str]:
        try:
            return [read_id(name) for name in self._lists.names_in(cell)]
        except Unreadable as problem:
            raise BadCell(column, cell, str(problem)) from None

    def _outcome(self, row: Row) -> tuple[Winner | None, Any]:
        """Returns the winner, if the row names one, and each side's score."""
        values, final = row.values, self._final_score(row)
        if self._winners_first:
            winner: Winner | None = Winner.DRAW if values.get("draw") else Winner.SIDE_1
            scores = values.get("winner_score"), values.get("loser_score")
            final = final and (max(final), min(final))
        else:
            winner, stated = self._verdict(row)
            scores = values.get("team_1_score"), values.get("team_2_score")
            if final and winner == Winner.SIDE_2 and self._winners_score_is_first:
                final = final[1], final[0]
            final = final or stated
        if _cells("final_score", row) and not final:
            if winner is None and None in scores:
                expected = "expected a score such as 3:1 or 6-4 3-6 7-5; in a spreadsheet, format it as text"
                raise BadCell("final_score", " ".join(_cells("final_score", row)), expected)
            self._unread_scores.append(row.number)
        return winner, final if final and None in scores else scores

    def _verdict(self, row: Row) -> tuple[Winner | None, Scores | None]:
        verdict: Verdict | None = row.values.get("winner")
        if verdict is None:
            return None, None
        if verdict.winner is not None and not self._winners_are_names:
            return verdict.winner, None
        if named := self._side_named(verdict, row):
            return named, None
        scores = read_final_score(verdict.text)
        if verdict.winner is None and scores is None:
            raise BadCell("winner", verdict.text, f"expected {WINNER_EXPECTED}")
        return verdict.winner, scores

    def _side_named(self, verdict: Verdict, row: Row) -> Winner | None:
        named = set(map(word_of, self._lists.names_in(verdict.text)))
        sides = (
            {word_of(name) for cell in _cells(column, row) for name in self._lists.names_in(cell)}
            for column in self.side_columns
        )
        fitting = [Winner(side) for side, own in zip(SIDES, sides, strict=True) if named and named <= own]
        return fitting[0] if len(fitting) == 1 else None

    def _final_score(self, row: Row) -> Scores | None:
        cells = _cells("final_score", row)
        return read_final_score(" ".join(cells), has_sets=self._has_sets) if cells else None


def _cells(column: str, row: Row) -> list[str]:
    """Several of a file's columns may be read as this one."""
    return [cell for name, cell in row.values.items() if name.partition(" ")[0] == column]


def _name_lists(names_between: str | None, cells: list[str], names: TypedNames) -> name_lists.NameLists:
    if names_between:
        return name_lists.as_told(names_between, cells)
    try:
        return name_lists.as_shown_by(cells, names.knows)
    except name_lists.Ambiguous as doubt:
        raise Refusal(
            f"Is {printable(doubt.cell)!r} one player, or several? If one, use --names-between none, or "
            "name what else stands between players. If several, use "
            f"--names-between '{doubt.separator}'."
        ) from None
