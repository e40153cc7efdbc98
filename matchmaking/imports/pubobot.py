"""CSV dumps of the tables of PUBobot2, a Discord pickup bot."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import Any

from more_itertools import map_reduce

from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.reporting import Progress
from elefrac_admin.tablefile.channels import choose_channels
from elefrac_admin.tablefile.layout import Choice, Id, Label, Layout, Name, Number, Readers, Time, YesNo
from elefrac_admin.tablefile.outline import outline_of
from elefrac_admin.tablefile.problems import Problems
from elefrac_admin.tablefile.reader import Row, TableFile
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.values import folded, word_of
from elefrac_admin.tablefile.zipped import open_files
from elefrac_admin.wording import counted, some_of
from matchmaking.imports.games import FiledMatch, Games, HistoryFile, in_parts
from matchmaking.imports.layouts import default_mode
from ratings.core.records import MODE_SPELLINGS, SIDES, Winner, has_sides, mode_of, result_for
from ratings.core.reports import MAX_SCORE, MatchReport, PlayerReport, ScoreLine
from ratings.models import Match
from ratings.modes.editing import mode_spellings, plan_modes
from ratings.players.identities import stored_ids

MATCHES, LINES, PLAYERS, RATING_HISTORY = (
    "qc_matches.csv",
    "qc_player_matches.csv",
    "qc_players.csv",
    "qc_rating_history.csv",
)
# The bot writes these where nobody reported a score.
FILLER_SCORES = {(1, 0), (0, 1), (0, 0)}
_MANUAL, _PENALTY, _DECAY = (
    ("manual rating change",),
    ("penalty", "penalties"),
    ("step of decay", "steps of decay"),
)
_SIDES = {"0": 1, "1": 2, "0.0": 1, "1.0": 2}
_WITHOUT_SIDES = {folded(spelling) for spelling, mode in MODE_SPELLINGS.items() if not has_sides(mode)}


class _Maps(Label):
    def read(self, cell: object, readers: Readers) -> Any:
        return self.cleaned(", ".join(filter(None, map(str.strip, str(cell).splitlines())))) or None


class _BotsName(Name):
    """No person has typed this file, so a line break in a name is no stray quotation mark."""

    def read(self, cell: object, readers: Readers) -> Any:
        return self.cleaned(str(cell)) or None


_CHANNEL = Id("channel_id")
TABLES = {
    MATCHES: (
        Id("match_id", required=True),
        Time("at", required=True),
        _BotsName("queue_name", stand_ins=("queue",)),
        Choice(
            "winner", _SIDES, "0, 1 or nothing", required=True, may_be_empty=True, stand_ins=("winner_team",)
        ),
        YesNo("ranked"),
        Number("alpha_score", -MAX_SCORE, MAX_SCORE, whole=False),
        Number("beta_score", -MAX_SCORE, MAX_SCORE, whole=False),
        _Maps("maps"),
        _CHANNEL,
    ),
    LINES: (
        Id("match_id", required=True),
        Id("user_id", required=True),
        Choice("team", _SIDES, "0, 1 or nothing", required=True, may_be_empty=True),
        _BotsName("nick"),
    ),
    PLAYERS: (Id("user_id", required=True), _BotsName("nick"), _CHANNEL),
    RATING_HISTORY: (Id("match_id", required=True, may_be_empty=True), _BotsName("reason"), _CHANNEL),
}


class PubobotDump(HistoryFile):
    def __init__(self, source: Source, progress: Progress) -> None:
        progress("Reading the tables")
        self._tables = _open_tables(source)
        self.file = self._tables[MATCHES]
        rows = list(self.file.rows())
        self._in_dump = {row.values["match_id"] for row in rows}
        self._channels = choose_channels(
            [row.values.get("channel_id") for row in rows], source.channels, "matches"
        )
        self._rows = self._once_each([row for row in rows if row.values.get("channel_id") in self._channels])
        self.match_ids = len(self._rows)
        self._modes = self._plan_modes(source)
        # Matches share their lines, which keeps a long history small.
        self._line = cache(ScoreLine)
        self._seats: dict[str, list[ScoreLine]] = defaultdict(list)
        for _, values in self._tables[LINES].rows():
            self._seats[values["match_id"]].append(
                self._line(values["user_id"], values.get("nick"), values.get("team"))
            )
        self._names = {values["user_id"]: values.get("nick") for values in self._of_channels(PLAYERS)}
        by_time = sorted(self._rows, key=lambda row: row.values["at"])
        self._last_matches = {
            seat.player_id: row.values["match_id"]
            for row in by_time
            for seat in self._playing(row.values["match_id"])
        }
        self._has_ranked_column = bool(self.file.titles_of("ranked"))
        self._rated_by_the_bot = {values.get("match_id") for values in self._of_channels(RATING_HISTORY)}
        # These have no winner, and nothing shows that they were draws.
        self._undecided: set[str] = set()
        self._stored_as_draws: set[str] = set()
        self._rated_as_draws: set[str] = set()
        self._changed: set[str] = set()
        self._uneven: set[str] = set()

    def parts(self, problems: Problems) -> Iterator[Games]:
        for games in in_parts(filter(None, (self._game(row, problems) for row in self._rows))):
            stored = Match.objects.filter(external_id__among=games).values_list(
                "external_id", "fingerprint", "has_result", "winner", "voided"
            )
            for match_id, fingerprint, has_result, winner, voided in stored:
                game = games[match_id][0]
                report = game.report
                if fingerprint == report.fingerprint():
                    continue
                if match_id in self._undecided and fingerprint == _as_a_draw(report).fingerprint():
                    games[match_id] = [game._replace(report=_as_a_draw(report))]
                    self._stored_as_draws.add(match_id)
                    if winner == Winner.DRAW and not voided:
                        self._rated_as_draws.add(match_id)
                elif has_result or not report.has_result:
                    self._changed.add(match_id)
                    del games[match_id]
            yield games

    def players(self) -> list[PlayerReport]:
        return [PlayerReport(id_, self._names.get(id_), discord_id=id_) for id_ in self._last_matches]

    def notes(self) -> list[str]:
        earlier = Match.objects.filter(imported_by__job__kind="import_pubobot", voided=False)
        gone = set(earlier.values_list("external_id", flat=True)) - self._in_dump
        empty = [row.values["match_id"] for row in self._rows if row.values["match_id"] not in self._seats]
        found = {
            "Matches with uneven sides, as after a player's reset in the bot": self._uneven,
            "Matches with no players, which were left out": empty,
            f"Ids in {LINES} that are not in {MATCHES}, and were left out": set(self._seats) - self._in_dump,
            "Matches that have changed in the bot, and stay as they were stored": self._changed,
            "Matches that are gone from the bot, and stay here until you void them": gone,
        }
        notes = [f"{remark}: {some_of(sorted(ids))}." for remark, ids in found.items() if ids]
        kinds = Counter(
            _kind_of_change(v.get("reason", ""))
            for v in self._of_channels(RATING_HISTORY)
            if "match_id" not in v
        )
        counts = ", ".join(counted(kinds[kind], *kind) for kind in (_MANUAL, _PENALTY, _DECAY) if kinds[kind])
        count = f"Not carried: {counts}. " if kinds else ""
        return [
            *notes,
            *self._notes_on_draws(),
            f"History is rated afresh. {count}To carry the bot's own ratings instead, give the same dump to "
            "Import ratings, or to import_ratings with --centre 1500.",
        ]

    def _notes_on_draws(self) -> list[str]:
        notes, has_history = [], RATING_HISTORY in self._tables
        if undecided := sorted(self._undecided - self._stored_as_draws):
            why = (
                f"{RATING_HISTORY} does not list them"
                if has_history
                else f"only {RATING_HISTORY} could show which were draws. Add it, and import the dump again"
            )
            notes.append(
                f"Matches with no winner, which have no result: {some_of(undecided)}. The dump has no column "
                f"ranked, and {why}."
            )
        if self._rated_as_draws:
            doubt = "The bot did not rate them" if has_history else f"Without {RATING_HISTORY} it cannot tell"
            notes.append(
                "Matches that stay stored as draws, though this dump gives them no result: "
                f"{some_of(sorted(self._rated_as_draws))}. {doubt}. To put them right, void each one that "
                "was no draw. Or undo every import of this bot's dumps, and import the latest again."
            )
        return notes

    def _once_each(self, rows: list[Row]) -> list[Row]:
        by_id = map_reduce(rows, lambda row: row.values["match_id"])
        for match_id, (first, *others) in by_id.items():
            for other in others:
                if other.values != first.values:
                    self.file.problems.add(
                        other.number, "match_id", match_id, f"row {first.number} has this id too"
                    )
        return [same[0] for same in by_id.values()]

    def _plan_modes(self, source: Source) -> dict[str | None, str | None]:
        """Returns the key of each queue's mode."""
        mapped = {word_of(theirs): ours for theirs, ours in source.values}
        names, added = {}, list(source.new_modes)
        for queue in dict.fromkeys(row.values.get("queue_name") for row in self._rows):
            names[queue] = mapped.get(word_of(queue), queue) or source.mode
            if queue and word_of(queue) not in mapped:
                # The bot's matches have two sides, even in a queue that is named like a mode without any.
                is_usable = folded(queue) and folded(queue) not in _WITHOUT_SIDES
                names[queue] = queue if is_usable else f"{queue} queue"
                added.append(names[queue])
        self.new_modes = plan_modes(added)
        spellings = mode_spellings(self.new_modes)
        keys = {name: spellings.get(folded(name)) for name in names.values()}
        # A name that is no mode goes to `default_mode`, which says how to add it.
        modes = {
            name: mode_of(key) if key else default_mode(name, self.new_modes) for name, key in keys.items()
        }
        return {queue: modes[name] for queue, name in names.items()}

    def _of_channels(self, table: str) -> Iterator[dict[str, Any]]:
        rows = self._tables[table].rows() if table in self._tables else ()
        is_split = self._channels != {None}
        return (v for _, v in rows if not is_split or v.get("channel_id") in (None, *self._channels))

    def _playing(self, match_id: str) -> list[ScoreLine]:
        """Someone who was not picked did not play. A queue that picks no teams lists everyone without one."""
        seats = list(dict.fromkeys(self._seats.get(match_id, ())))
        return [seat for seat in seats if seat.team] or seats

    def _winner(self, values: dict[str, Any]) -> int | None:
        """The bot stores no winner both for a draw and for a match that it did not rate."""
        if not values.get("ranked", True):
            return None
        if "winner" in values or self._has_ranked_column or values["match_id"] in self._rated_by_the_bot:
            return values.get("winner", Winner.DRAW)
        self._undecided.add(values["match_id"])
        return None

    def _game(self, row: Row, problems: Problems) -> FiledMatch | None:
        values, match_id = row.values, row.values["match_id"]
        seats, mode = self._playing(match_id), self._modes[values.get("queue_name")]
        if mode is None:
            problems.add(
                row.number, "queue_name", None, "expected a queue; give such matches a mode with --mode NAME"
            )
        if not (seats and mode):
            return None
        winner, lines = self._winner(values), []
        for player_id, nick, team, *_ in seats:
            latest = self._names.get(player_id) if self._last_matches[player_id] == match_id else None
            result = result_for(team, winner) if team and winner is not None else None
            lines.append(self._line(player_id, latest or nick, team, result))
        first, second = values.get("alpha_score"), values.get("beta_score")
        if (first, second) in FILLER_SCORES:
            first = second = None
        report = MatchReport(
            match_id,
            values["at"],
            mode,
            tuple(lines),
            team_1_score=first,
            team_2_score=second,
            map=values.get("maps"),
        )
        if len({sum(line.team == side for line in lines) for side in SIDES}) > 1:
            self._uneven.add(match_id)
        for flaw in report.flaws():
            problems.add_for_row(row.number, f" has, in {LINES}, {flaw.value}: {flaw.problem}")
            return None
        return FiledMatch(row.number, report)


def last_match_time(source: Source) -> datetime | None:
    """Returns when the last match of a dump's chosen communities was played, if the dump has its matches."""
    grids = open_files(source, [MATCHES]).get(MATCHES)
    if grids is None:
        return None
    layout = Layout(MATCHES, (Time("at", required=True), _CHANNEL))
    rows = TableFile(source._replace(name=MATCHES, columns=()), layout, grids).rows()
    channels = {None, *source.channels}
    return max(
        (v["at"] for _, v in rows if not source.channels or v.get("channel_id") in channels), default=None
    )


def _as_a_draw(report: MatchReport) -> MatchReport:
    lines = (
        line._replace(result=result_for(line.team, Winner.DRAW)) if line.team else line
        for line in report.lines
    )
    return report._replace(lines=tuple(lines))


def _kind_of_change(reason: str) -> tuple[str, ...]:
    """The bot spells it "penality"."""
    return _DECAY if "decay" in reason.lower() else _PENALTY if "penal" in reason.lower() else _MANUAL


def _open_tables(source: Source) -> dict[str, TableFile]:
    """Each `--column` applies to the tables that have both of its columns."""
    found = open_files(source, TABLES)
    if missing := [name for name in (MATCHES, LINES) if name not in found]:
        raise Refusal(
            f"{source.name} lacks {' and '.join(missing)}. It should hold the bot's tables as CSV files."
        )
    titles, pairs = {}, {}
    for name, grids in found.items():
        outline = outline_of(grids)
        titles[name] = {"", *map(folded, outline.titles if outline else ())}
        ours = {folded(column.name) for column in TABLES[name]}
        pairs[name] = [
            pair for pair in source.columns if folded(pair[0]) in ours and folded(pair[1]) in titles[name]
        ]
    for pair in source.columns:
        if not any(pair in own for own in pairs.values()):
            raise Refusal(
                f"--column {'='.join(pair)} fits none of the dump's tables. It is written OURS=THEIRS."
            )

    tables = {}
    for name, grids in found.items():
        if name == RATING_HISTORY and "matchid" not in {
            *titles[name],
            *(folded(ours) for ours, _ in pairs[name]),
        }:
            continue
        try:
            own = source._replace(name=name, columns=pairs[name], values=())
            tables[name] = TableFile(own, Layout(name, TABLES[name]), grids, stored_ids=stored_ids)
        except Refusal as refusal:
            raise Refusal(f"{name}: {refusal}") from None
    return tables
