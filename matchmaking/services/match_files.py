"""The matches file: one row per player in a match."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from more_itertools import map_reduce

from elefrac_admin.jobs.reporting import Progress
from elefrac_admin.tablefile.layout import Choice, Id, Layout, Number, Text, Time, YesNo
from elefrac_admin.tablefile.problems import Problems
from elefrac_admin.tablefile.reader import Row, TableFile
from ratings.core.records import MODE_SPELLINGS, SIDES, Mode, Result
from ratings.core.reports import MAX_COUNT, MAX_DAMAGE, MAX_ROSTER, MatchReport, ScoreLine

SPECTATOR = "spectator"
ROWS_PER_PROGRESS = 5000

_TEAMS = {
    spelling.format(team): team
    for team in SIDES
    for spelling in ("{}", "{}.0", "{}.00", "team {}", "side {}")
}
_RESULTS = {
    **dict.fromkeys(["win", "won", "w"], Result.WIN),
    **dict.fromkeys(["loss", "lost", "lose", "l"], Result.LOSS),
    **dict.fromkeys(["draw", "tie", "d"], Result.DRAW),
}

MATCHES_FILE = Layout(
    "matches",
    (
        Id("match_id", required=True),
        Time("played_at", required=True),
        Choice("mode", MODE_SPELLINGS, f"one of {', '.join(Mode)}", required=True),
        Id("player_id", required=True),
        Text("player_name"),
        Choice("team", {**_TEAMS, SPECTATOR: SPECTATOR}, "1 or 2"),
        Choice("result", _RESULTS, "win, loss or draw"),
        Id("party_id"),
        Number("exiles", 0, MAX_COUNT),
        Number("assists", 0, MAX_COUNT),
        Number("times_exiled", 0, MAX_COUNT),
        Number("damage", 0, MAX_DAMAGE, whole=False),
        YesNo("left"),
        YesNo("joined_late"),
        YesNo("is_bot"),
        YesNo("pvp_stats"),
        Number("placement", 1, MAX_COUNT),
        Text("class"),
    ),
)


class _Entry(NamedTuple):
    row: int
    played_at: datetime
    mode: Mode
    pvp_stats: bool | None
    line: ScoreLine


class FiledMatch(NamedTuple):
    first_row: int
    report: MatchReport


def read_matches_file(file: TableFile, progress: Progress) -> dict[str, list[FiledMatch]]:
    """The games under each id: one, unless scoreboards were filed under the wrong match."""
    by_match: dict[str, list[_Entry]] = defaultdict(list)
    for count, row in enumerate(file.rows()):
        if count % ROWS_PER_PROGRESS == 0:
            progress("Reading rows", count)
        if row.values.get("team") != SPECTATOR:
            by_match[row.values["match_id"]].append(_entry(row))
    found = {
        match_id: [_assemble(match_id, game, file.problems) for game in _separate_games(entries)]
        for match_id, entries in by_match.items()
    }
    file.problems.refuse_if_any()
    return found


def file_rows(report: MatchReport) -> Iterator[list[object]]:
    """The rows that would be read back as this report, in the layout's order of columns."""
    for line in report.lines:
        values = report._asdict() | line._asdict() | {"class": line.player_class}
        yield [values[column.name] for column in MATCHES_FILE.columns]


def _entry(row: Row) -> _Entry:
    values = row.values
    line = ScoreLine(
        player_class=values.get("class"), **{k: v for k, v in values.items() if k in ScoreLine._fields}
    )
    return _Entry(row.number, values["played_at"], values["mode"], values.get("pvp_stats"), line)


def _separate_games(entries: list[_Entry]) -> list[list[_Entry]]:
    """Rows are told apart only if every part is a whole game. Anything less is a slip, and an error."""
    kinds = {(entry.played_at, entry.mode, entry.line.result is None) for entry in entries}
    if len(kinds) == 1 or len(entries) > MAX_ROSTER:
        return [entries]
    games = []
    for rows in map_reduce(entries, lambda entry: (entry.played_at, entry.mode)).values():
        roster = [row for row in rows if row.line.result is None and not (row.line.left or row.line.is_bot)]
        scoreboard = [row for row in rows if row not in roster] if _is_whole(roster) else []
        games += [roster, scoreboard] if any(row.line.result for row in scoreboard) else [rows]
    return games if len(games) > 1 and all(map(_is_whole, games)) else [entries]


def _is_whole(rows: list[_Entry]) -> bool:
    return {row.line.team for row in rows} >= set(SIDES)


def _assemble(match_id: str, entries: list[_Entry], problems: Problems) -> FiledMatch:
    for column in ("played_at", "mode", "pvp_stats"):
        stated = [(entry.row, value) for entry in entries if (value := getattr(entry, column)) is not None]
        if odd := next(((row, value) for row, value in stated if value != stated[0][1]), None):
            problem = f"expected {stated[0][1]}, as row {stated[0][0]} has for match {match_id}"
            problems.add(odd[0], column, odd[1], problem)

    first, pvp_stats = entries[0], all(entry.pvp_stats is not False for entry in entries)
    report = MatchReport(
        match_id, first.played_at, first.mode, tuple(entry.line for entry in entries), pvp_stats
    )
    for flaw in report.flaws():
        problems.add(entries[flaw.position].row, flaw.field, flaw.value, flaw.problem)
    return FiledMatch(first.row, report)
