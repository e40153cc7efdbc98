"""The matches file: one row per player in a match."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime
from itertools import repeat
from typing import Any, NamedTuple

from more_itertools import flatten, map_reduce

from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.reporting import Progress, unobserved
from elefrac_admin.tablefile.grouping import Regrouped
from elefrac_admin.tablefile.problems import Problems
from elefrac_admin.tablefile.reader import Block, TableFile
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.times import whole_day
from elefrac_admin.tablefile.values import folded
from matchmaking.core.odd_teams import judge_odd_teams
from matchmaking.core.player_rows import NoSides, Remark, Tally, work_out
from matchmaking.core.scores import team_scores
from matchmaking.core.sheet_rows import SECOND, UNDATED_START, fit_in
from matchmaking.imports.games import FiledMatch, Games, HistoryFile
from matchmaking.imports.layouts import MATCHES_FILE
from ratings.core.days import DATED_FROM
from ratings.core.records import SIDES, has_sides
from ratings.core.reports import MATCH_DETAILS, MAX_ROSTER, MatchReport, ScoreLine
from ratings.models import AddedMode, Match

SPECTATORS, SQUADS = "Spectators left out", "Matches without sides, whose teams were dropped"
AT_ODDS = "Matches whose rows differ on a team score, map or duration, which was left out"
_FLAGS = {name for name, default in ScoreLine._field_defaults.items() if default is False}
_DETAILS = ("team_score", "map", "duration")
Cleaned = dict[str, set[int]]


class _Entry(NamedTuple):
    row: int
    played_at: datetime
    mode: str
    pvp_stats: bool | None
    line: ScoreLine
    # The row's team score, map and duration, if the file has any such column.
    details: tuple[Any, ...] | None
    margin: float | None
    opponent_score: float | None


class MatchesFile(HistoryFile):
    def __init__(
        self, file: TableFile, progress: Progress, mode: str | None, new_modes: list[AddedMode]
    ) -> None:
        """`mode` is that of the rows that name none."""
        self.file, self.new_modes, self._mode = file, new_modes, mode
        self._parts = Regrouped(_watched(file.blocks(), progress), "match_id")
        self.match_ids = self._parts.keys
        self._cleaned: Cleaned = {what: set() for what in (SPECTATORS, SQUADS, AT_ODDS, *Remark)}
        self._made_up_times = self._times_in_row_order() if file.source.in_order else {}
        self._spoilt = self._matches_with_a_bad_row() if file.problems.found else set()
        self._stand_ins = {
            name: None
            for name in ("exiles", "times_exiled")
            if any(folded(title) != folded(name) for title in file.titles_of(name))
        }

    def parts(self, problems: Problems) -> Iterator[Games]:
        for block in self._parts:
            if self._mode:
                modes = block.columns.get("mode", [None] * len(block.numbers))
                block.columns["mode"] = [mode or self._mode for mode in modes]
            if self._made_up_times:
                ids = block.columns["match_id"]
                given = zip(block.columns.get("played_at", repeat(None)), ids, strict=False)
                block.columns["played_at"] = [at or self._made_up_times[match_id] for at, match_id in given]
            games = _games(block, self._spoilt, problems, self._cleaned)
            for own in games.values() if self._stand_ins else ():
                own[:] = map(self._with_bare_fingerprint, own)
            yield games

    def notes(self) -> list[str]:
        cleaned = [(what, rows) for what, rows in self._cleaned.items() if rows]
        return [
            f"{what}: {len(rows):,}, such as in row {min(rows)}." for what, rows in cleaned
        ] + super().notes()

    def rests_on_a_guess(self) -> bool:
        source = self.file.source
        return bool(source.columns or source.values or any(map(self._cleaned.get, Remark)))

    def rows_left_out(self) -> set[int]:
        bad = super().rows_left_out()
        ids = self._spoilt | {match_id for row, match_id in self._cells("match_id") if row in bad}
        return bad | {row for row, match_id in self._cells("match_id") if match_id in ids}

    def close(self) -> None:
        self._parts.close()

    def _cells(self, *columns: str) -> Iterator[tuple[Any, ...]]:
        for block in self._parts:
            yield from zip(
                block.numbers, *(block.columns.get(name, repeat(None)) for name in columns), strict=False
            )

    def _times_in_row_order(self) -> dict[str, datetime]:
        """A stored match keeps its time, and new ones fit in around those."""
        ids = list(dict.fromkeys(i for _, i, at in sorted(self._cells("match_id", "played_at")) if not at))
        undated = Match.objects.filter(played_at__lt=DATED_FROM)
        stored = dict(undated.values_list("external_id", "played_at"))
        latest = max(stored.values(), default=UNDATED_START - SECOND)
        return dict(zip(ids, fit_in([stored.get(match_id) for match_id in ids], latest), strict=True))

    def _matches_with_a_bad_row(self) -> set[str]:
        """A row that has lost its match id could belong to any match of its time."""
        ids, times = set(), set()
        for row, values in self.file.bad_rows.items():
            if "match_id" in values:
                ids.add(values["match_id"])
            elif "played_at" in values:
                times.add(values["played_at"])
            elif "player_id" in values:
                raise Refusal(
                    f"Row {row} has neither a readable match id nor a time, so its match cannot be left out "
                    "whole. Mend or delete it."
                )
        return ids | {
            match_id
            for _, match_id, at, player_id in self._cells("match_id", "played_at", "player_id")
            if at in times or player_id in self.file.rounded_ids
        }

    def _with_bare_fingerprint(self, game: FiledMatch) -> FiledMatch:
        unread: dict[str, Any] = self._stand_ins
        bare = game.report._replace(lines=tuple(line._replace(**unread) for line in game.report.lines))
        return game._replace(bare_fingerprint=bare.fingerprint())


def read_reports(source: Source) -> list[MatchReport]:
    """Returns every game of a file that fits in memory. It needs no database, so it knows no added mode."""
    file = TableFile(source, MATCHES_FILE)
    with closing(MatchesFile(file, unobserved, None, [])) as matches:
        found = [game.report for part in matches.parts(file.problems) for game in flatten(part.values())]
    file.problems.refuse_if_any()
    return found


def file_rows(report: MatchReport) -> Iterator[list[object]]:
    """Gives the rows that would be read back as this report, in the layout's order of columns."""
    for line in report.lines:
        values = report._asdict() | line._asdict() | {"class": line.player_class}
        values["team_score"] = values.get(f"team_{line.team}_score")
        yield [values[column.name] for column in MATCHES_FILE.columns]


def _watched(blocks: Iterable[Block], progress: Progress) -> Iterator[Block]:
    for block in blocks:
        yield block
        progress("Reading rows", max(block.numbers, default=0))


def _games(block: Block, spoilt: set[str], problems: Problems, cleaned: Cleaned) -> Games:
    blank = [None] * len(block.numbers)
    columns = block.columns | {"player_class": block.columns.get("class", blank)}
    fields = (
        map(bool, columns.get(name, blank)) if name in _FLAGS else columns.get(name, blank)
        for name in ScoreLine._fields
    )
    has_details = any(name in columns for name in _DETAILS)
    entries = _tuples(
        _Entry,
        block.numbers,
        columns["played_at"],
        columns["mode"],
        columns.get("pvp_stats", blank),
        _tuples(ScoreLine, *fields),
        zip(*(columns.get(name, blank) for name in _DETAILS), strict=True) if has_details else blank,
        columns.get("margin", blank),
        columns.get("opponent_score", blank),
    )
    by_match: dict[str, list[_Entry]] = defaultdict(list)
    for match_id, entry in zip(columns["match_id"], entries, strict=True):
        by_match[match_id].append(entry)
    for match_id in spoilt.intersection(by_match):
        del by_match[match_id]
    has_odd_teams = not set(columns.get("team", ())) <= {*SIDES, None}
    games: Games = {}
    for match_id, rows in by_match.items():
        for game in _separate_games(rows):
            seated = _without_odd_teams(game, problems, cleaned) if has_odd_teams else game
            if seated and (filed := _assemble(match_id, seated, problems, cleaned)):
                games.setdefault(match_id, []).append(filed)
    return games


def _without_odd_teams(entries: list[_Entry], problems: Problems, cleaned: Cleaned) -> list[_Entry]:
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


def _assemble(
    match_id: str, entries: list[_Entry], problems: Problems, cleaned: Cleaned
) -> FiledMatch | None:
    rows, times, modes, pvp_stats, lines, details, _, _ = zip(*entries, strict=True)
    flaws: list[tuple[int, str, object, str]] = []
    worked_out: dict[str, Any] = {}
    if (lines[0].team is None or lines[0].result is None) and has_sides(modes[0]):
        try:
            worked_out = _sides_and_results(entries, cleaned)
        except NoSides as cause:
            problems.add(rows[0], "team", None, str(cause))
            return None
    for column, values in (("played_at", times), ("mode", modes), ("pvp_stats", pvp_stats)):
        if values.count(values[0]) < len(values):
            (first_row, first), *others = (
                (r, value) for r, value in zip(rows, values, strict=True) if value is not None
            )
            problem = f"expected {first}, as row {first_row} has for match {match_id}"
            flaws += [(row, column, value, problem) for row, value in others if value != first][:1]

    agreed = _agreed_details(entries, cleaned) if details[0] else {}
    agreed["played_on"] = whole_day(times[0])
    report = MatchReport(match_id, times[0], modes[0], lines, False not in pvp_stats, **agreed)
    report = report._replace(**worked_out) if worked_out else report
    flaws += [(rows[flaw.position], *flaw[1:]) for flaw in report.flaws()]
    for flaw in flaws:
        problems.add(*flaw)
    return None if flaws else FiledMatch(rows[0], report)


def _sides_and_results(entries: list[_Entry], cleaned: Cleaned) -> dict[str, Any]:
    """Returns the fields of a report that its rows give only by way of margins, scores or results."""
    tallies = [Tally(e.margin, e.details[0] if e.details else None, e.opponent_score) for e in entries]
    outcome = work_out([entry.line for entry in entries], tallies)
    if outcome is None:
        return {}
    for remark in outcome.remarks:
        cleaned[remark].add(entries[0].row)
    fields: dict[str, Any] = {"lines": outcome.lines, "winners_first": outcome.winners_first}
    return fields | (dict(zip(MATCH_DETAILS, outcome.scores, strict=False)) if outcome.scores else {})


def _agreed_details(entries: list[_Entry], cleaned: Cleaned) -> dict[str, Any]:
    given = {(entry.line.team, *(entry.details or ())) for entry in entries}
    scores, differ = team_scores((team, score) for team, score, _, _ in given)
    agreed: dict[str, Any] = dict(scores)
    for position, name in enumerate(("map", "duration"), start=2):
        values = {details[position] for details in given} - {None}
        differ |= len(values) > 1
        if len(values) == 1:
            agreed[name] = values.pop()
    if differ:
        cleaned[AT_ODDS].add(entries[0].row)
    return agreed
