"""The matches file: one row per player in a match."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime
from itertools import repeat
from typing import Any, NamedTuple

from more_itertools import flatten, map_reduce

from elefrac_admin.jobs.reporting import Progress, unobserved
from elefrac_admin.tablefile.grouping import Regrouped
from elefrac_admin.tablefile.layout import Choice, Id, Label, Layout, Name, Number, Readers, Time, YesNo
from elefrac_admin.tablefile.problems import Problems
from elefrac_admin.tablefile.reader import Block, TableFile
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.values import Unreadable, folded
from matchmaking.core.odd_teams import judge_odd_teams
from matchmaking.core.spellings import RESULT_SPELLINGS, TEAM_SPELLINGS
from ratings.core.records import MODE_SPELLINGS, SIDES, Mode
from ratings.core.reports import MAX_COUNT, MAX_DAMAGE, MAX_ROSTER, MatchReport, ScoreLine

SPECTATORS, SQUADS = "Spectators left out", "Matches without sides, whose teams were dropped"
_FLAGS = {name for name, default in ScoreLine._field_defaults.items() if default is False}


class _Team(Choice):
    """Any other team is kept as text, because what it means depends on the rest of its match."""

    def read(self, cell: object, readers: Readers) -> object:
        try:
            return super().read(cell, readers)
        except Unreadable:
            return str(cell)


MATCHES_FILE = Layout(
    "matches",
    (
        Id("match_id", required=True),
        Time("played_at", required=True),
        Choice("mode", MODE_SPELLINGS, f"one of {', '.join(Mode)}", required=True),
        Id("player_id", required=True),
        Name("player_name"),
        _Team("team", TEAM_SPELLINGS, "1 or 2"),
        Choice("result", RESULT_SPELLINGS, "win, loss or draw"),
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
        Label("class"),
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


# The games under each id: one, unless scoreboards were filed under the wrong match.
Games = dict[str, list[FiledMatch]]


class MatchesFile:
    """Reads all of a file at once, then gives its games a part at a time."""

    def __init__(self, file: TableFile, progress: Progress) -> None:
        self._parts = Regrouped(_watched(file.blocks(), progress), "match_id")
        self.match_ids = self._parts.keys
        self._cleaned: dict[str, set[int]] = {SPECTATORS: set(), SQUADS: set()}

    def parts(self, problems: Problems) -> Iterator[Games]:
        """A game that cannot be right is left out, and added to `problems`."""
        return (_games(block, problems, self._cleaned) for block in self._parts)

    def notes(self) -> list[str]:
        """What was left out, once the parts are read."""
        return [
            f"{what}: {len(rows):,}, such as in row {min(rows)}."
            for what, rows in self._cleaned.items()
            if rows
        ]

    def close(self) -> None:
        self._parts.close()


def read_reports(source: Source) -> list[MatchReport]:
    """Every game in a file that fits in memory."""
    file = TableFile(source, MATCHES_FILE)
    with closing(MatchesFile(file, unobserved)) as matches:
        found = [game.report for part in matches.parts(file.problems) for game in flatten(part.values())]
    file.problems.refuse_if_any()
    return found


def file_rows(report: MatchReport) -> Iterator[list[object]]:
    """The rows that would be read back as this report, in the layout's order of columns."""
    for line in report.lines:
        values = report._asdict() | line._asdict() | {"class": line.player_class}
        yield [values[column.name] for column in MATCHES_FILE.columns]


def _watched(blocks: Iterable[Block], progress: Progress) -> Iterator[Block]:
    for block in blocks:
        yield block
        progress("Reading rows", max(block.numbers, default=0))


def _games(block: Block, problems: Problems, cleaned: dict[str, set[int]]) -> Games:
    columns, blank = (
        block.columns | {"player_class": block.columns.get("class", [])},
        [None] * len(block.numbers),
    )
    fields = (
        map(bool, columns.get(name, blank)) if name in _FLAGS else columns.get(name) or blank
        for name in ScoreLine._fields
    )
    lines = _tuples(ScoreLine, *fields)
    entries = _tuples(
        _Entry, block.numbers, columns["played_at"], columns["mode"], columns.get("pvp_stats", blank), lines
    )
    by_match: dict[str, list[_Entry]] = defaultdict(list)
    for match_id, entry in zip(columns["match_id"], entries, strict=True):
        by_match[match_id].append(entry)
    has_odd_teams = not set(columns.get("team", ())) <= {*SIDES, None}
    games: Games = {}
    for match_id, rows in by_match.items():
        for game in _separate_games(rows):
            seated = _without_odd_teams(game, problems, cleaned) if has_odd_teams else game
            if seated and (filed := _assemble(match_id, seated, problems)):
                games.setdefault(match_id, []).append(filed)
    return games


def _without_odd_teams(
    entries: list[_Entry], problems: Problems, cleaned: dict[str, set[int]]
) -> list[_Entry]:
    """Nothing is left if a team is wrong."""
    odd = {entry.row: str(entry.line.team) for entry in entries if entry.line.team not in (*SIDES, None)}
    # A file may give a spectator the result of the side that they watched.
    with_result = {e.row for e in entries if e.line.result and folded(e.line.team) != "spectator"}
    verdict = judge_odd_teams(entries[0].mode, {entry.line.team for entry in entries}, odd, with_result)
    for row in sorted(verdict.flawed):
        problems.add(row, "team", odd[row], "expected 1 or 2")
    cleaned[SPECTATORS] |= verdict.spectators
    playing = [entry for entry in entries if entry.row not in verdict.spectators and not verdict.flawed]
    if not verdict.are_squads:
        return playing
    cleaned[SQUADS].add(entries[0].row)
    return [entry._replace(line=entry.line._replace(team=None)) for entry in playing]


def _tuples(kind: Any, *columns: Iterable[Any]) -> Iterator[Any]:
    """`map(kind._make, ...)`, at a third of the cost."""
    return map(tuple.__new__, repeat(kind), zip(*columns, strict=True))


def _separate_games(entries: list[_Entry]) -> list[list[_Entry]]:
    """Rows are told apart only if every part is a whole game. Anything less is a slip, and an error."""
    kinds = {(played_at, mode, line.result is None) for _, played_at, mode, _, line in entries}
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


def _assemble(match_id: str, entries: list[_Entry], problems: Problems) -> FiledMatch | None:
    rows, times, modes, pvp_stats, lines = zip(*entries, strict=True)
    flaws = []
    for column, values in (("played_at", times), ("mode", modes), ("pvp_stats", pvp_stats)):
        if values.count(values[0]) < len(values):
            (first_row, first), *others = (
                (r, value) for r, value in zip(rows, values, strict=True) if value is not None
            )
            problem = f"expected {first}, as row {first_row} has for match {match_id}"
            flaws += [(row, column, value, problem) for row, value in others if value != first][:1]

    report = MatchReport(match_id, times[0], modes[0], lines, False not in pvp_stats)
    flaws += [(rows[flaw.position], *flaw[1:]) for flaw in report.flaws()]
    for flaw in flaws:
        problems.add(*flaw)
    return None if flaws else FiledMatch(rows[0], report)
