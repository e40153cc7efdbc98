"""A sheet that people type: one row for each match, with each side's players in its cells."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from more_itertools import duplicates_everseen, flatten

from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.reporting import Progress
from elefrac_admin.names import tidy_name
from elefrac_admin.tablefile.problems import Problems
from elefrac_admin.tablefile.reader import TableFile
from elefrac_admin.tablefile.values import Unreadable, word_of
from elefrac_admin.wording import counted, exact_time, some_of
from matchmaking.core import sheet_rows
from matchmaking.core.sheet_rows import UNDATED_START, Digests, Seats, SheetRow
from matchmaking.imports.games import FiledMatch, Games, HistoryFile, in_parts
from matchmaking.imports.in_words import in_words
from matchmaking.imports.sheet_cells import BadCell, SheetCells, TypedGame
from matchmaking.imports.sheet_identities import identify
from matchmaking.imports.sheet_memory import SheetMemory, digest, sheet_key
from ratings.core.records import SIDES, Winner, result_for
from ratings.core.reports import ScoreLine
from ratings.models import AddedMode
from ratings.players.typed_names import TypedNames

# In a sheet of this many games, this share of newcomers who play only once suggests a wrong reading.
ENOUGH_GAMES, UNLIKELY_SHARE = 10, 0.9
_RESULT_COLUMNS = (
    "winner",
    "draw",
    "team_1_score",
    "team_2_score",
    "winner_score",
    "loser_score",
    "final_score",
)


class Reread(NamedTuple):
    """What a sheet that is read again keeps, so that the corrections of its matches still hold."""

    # Each row's match id, by the row's number, and each name's player id, by the name's digest.
    match_ids: Mapping[int, str]
    meanings: Mapping[int, str]


class Sheet(HistoryFile):
    def __init__(
        self,
        file: TableFile,
        progress: Progress,
        mode: str | None,
        new_modes: list[AddedMode],
        reread: Reread | None,
    ) -> None:
        """`mode` is that of the rows that name none."""
        self.file, self.new_modes, source = file, new_modes, file.source
        progress("Reading rows")
        self._names = TypedNames()
        self._cells = SheetCells(file, mode, self._names)
        games = list(self._cells.games())
        self._names.look_for_erased(name for game in games for name in flatten(game.sides))

        digests = self._digests_of(games)
        in_order = [digests[game.number] for game in sorted(games, key=lambda game: game.report.played_at)]
        key = sheet_key(file.header_digest, mode, source.source_name)
        is_undated = all(game.report.played_at == UNDATED_START for game in games)
        self._memory = SheetMemory(key, in_order, is_undated=is_undated)
        self._first_meanings = {**self._memory.meanings(), **(reread.meanings if reread else {})}
        self._former_names = self._memory.former_names()
        self._meanings: dict[int, str] = {}
        # Rows share their lines, which keeps a long sheet small.
        self._line, self._id_of = cache(self._new_line), cache(self._find_id)

        rows, first_rows = [], dict[str, int]()
        for game in games:
            try:
                rows.append(self._row(game, digests[game.number], first_rows))
            except BadCell as bad:
                file.problems.add(game.number, *bad.args)
        file.problems.refuse_if_any()
        self.rows = sheet_rows.oldest_first(rows)
        self.match_ids = len(self.rows)
        identify(self.rows, self._memory, reread.match_ids if reread else {})
        self._misread = [row for row in self.rows if row.reads_differently]
        self.offers_rereading = bool(self._misread)

    def parts(self, problems: Problems) -> Iterator[Games]:
        if self._misread and not all(row.stored for row in self.rows):
            raise Refusal(self._about_misread())
        if not (self.file.source.as_read or all(row.stored for row in self.rows)):
            self._refuse_an_unlikely_club()
            self._refuse_mirrored_rows()
        arriving = (
            () if self._misread else (row for row in self.rows if not (row.has_changed or row.is_settled))
        )
        return in_parts(FiledMatch(row.number, row.report) for row in arriving)

    def notes(self) -> list[str]:
        if self._misread:
            return [self._about_misread()]
        notes = self._cells.notes() + self._names.notes()
        if changed := [f"row {row.number} was {row.report.match_id}" for row in self.rows if row.has_changed]:
            notes.append(
                f"Rows that have changed since they were imported, and were left out: {some_of(changed)}. "
                "Edit the stored match, or undo its import. If a row is really another game, give it a "
                "match_id. If this is another sheet, give it a name with --source."
            )
        return notes + super().notes()

    def rests_on_a_guess(self) -> bool:
        return True

    def remember(self) -> None:
        if not self._misread:
            self._memory.remember([row for row in self.rows if not row.has_changed], self._meanings)

    def as_reread(self) -> Reread:
        ids = {row.number: row.stored.match_id for row in self.rows if row.stored}
        return Reread(ids, self._memory.meanings())

    def _digests_of(self, games: list[TypedGame]) -> dict[int, Digests]:
        rows = self.file.as_typed({"played_at", *self._cells.side_columns, *_RESULT_COLUMNS})
        typed = {
            number: digest([word_of(cell) for cell in cells if cell is not None]) for number, cells in rows
        }
        return {
            game.number: Digests(typed[game.number], _reading_of(game), _outcome_of(game)) for game in games
        }

    def _row(self, game: TypedGame, digests: Digests, first_rows: dict[str, int]) -> SheetRow:
        columns, lines = self._cells.side_columns, []
        for side, column, names in zip(SIDES, columns, game.sides, strict=True):
            ids = dict.fromkeys(self._id_of(column, name) for name in names)
            lines += [self._line(player_id, side, game.winner) for player_id in ids]
        if twice := next(duplicates_everseen(lines, key=lambda line: line.player_id), None):
            raise BadCell(columns[0], twice.player_id, "this player is in the match twice")
        report = game.report._replace(lines=tuple(lines))
        if report.match_id and first_rows.setdefault(report.match_id, game.number) != game.number:
            raise BadCell(
                "match_id", report.match_id, f"row {first_rows[report.match_id]} has this id already"
            )
        if report.played_at == UNDATED_START:
            return SheetRow(game.number, UNDATED_START.date(), True, report, digests)
        day, is_midnight = (
            self.file.as_local(report.played_at).date(),
            self.file.is_midnight(report.played_at),
        )
        return SheetRow(game.number, day, is_midnight, report, digests)

    def _find_id(self, column: str, name: str) -> str:
        typed = digest(word_of(name))
        try:
            if self._names.is_erased(name):
                return self._names.id_of(name)
            former = None if self._names.knows(name) else self._former_names.get(word_of(name))
            player_id = self._first_meanings.get(typed) or former or self._names.id_of(name)
        except Unreadable as problem:
            raise BadCell(column, name, str(problem)) from None
        # Two ids that differ only in letter case share a digest, and each means itself.
        player_id = name if self._names.is_id(name) and word_of(player_id) == word_of(name) else player_id
        self._meanings[typed] = player_id
        return player_id

    def _new_line(self, player_id: str, side: int, winner: Winner | None) -> ScoreLine:
        """However a known player's name was typed, they keep the one that they have."""
        name = tidy_name(player_id) if self._names.is_new(player_id) else ""
        return ScoreLine(player_id, name or None, side, None if winner is None else result_for(side, winner))

    def _about_misread(self) -> str:
        first = self._misread[0]
        reading = in_words(first.report, self.file)
        if first.stored and not first.has_only_a_date and first.stored.played_at != first.report.played_at:
            reading += (
                f", at {exact_time(first.report.played_at)} and not {exact_time(first.stored.played_at)}"
            )
        return (
            f"Nothing was added, because {counted(len(self._misread), 'stored row')} would now be read "
            f"differently. Row {first.number} would be: {reading}. Use the "
            "options of its last import, or run read_again with these ones to replace the stored rows. "
            "If this is another sheet, give it a name with --source."
        )

    def _refuse_an_unlikely_club(self) -> None:
        games = Counter(line.player_id for row in self.rows for line in row.report.lines)
        strangers = sum(count == 1 and self._names.is_new(player_id) for player_id, count in games.items())
        if len(self.rows) >= ENOUGH_GAMES and strangers >= UNLIKELY_SHARE * len(games):
            first = self.rows[0]
            raise Refusal(
                f"Read like this, almost nobody plays twice: {strangers:,} of {len(games):,} players are "
                f"new, and in one game only. Row {first.number} would be: "
                f"{in_words(first.report, self.file)}. Check the sides' columns, and what stands between "
                "names. If it is right, use --as-read."
            )

    def _refuse_mirrored_rows(self) -> None:
        ways_round: dict[tuple[object, ...], Counter[Seats]] = defaultdict(Counter)
        for row in self.rows:
            ways_round[row.day, row.digests.outcome][row.seats] += 1
        counts = (list(seatings.values()) for seatings in ways_round.values())
        if len(ways_round) > 1 and all(len(pair) == 2 and pair[0] == pair[1] for pair in counts):
            raise Refusal(
                "Every game seems to be listed twice, once for each side. Keep one row of each, such as the "
                "winner's. If they are all games of their own, use --as-read."
            )


def _outcome_of(game: TypedGame) -> int:
    sides = [sorted(map(word_of, names)) for names in game.sides]
    if game.winner in SIDES:
        return digest(sides if game.winner == Winner.SIDE_1 else sides[::-1])
    return digest(sorted(sides), game.winner is None)


def _reading_of(game: TypedGame) -> int:
    """It leaves out whom the names mean, and the zone of a row that has only a date."""
    report = game.report
    sides = [sorted(map(word_of, names)) for names in game.sides]
    winner = None if game.winner is None else int(game.winner)
    return digest((report.played_on or report.played_at).isoformat(), str(report.mode), sides, winner)
