"""What an import of matches did, or would do, in words."""

from collections import Counter
from datetime import datetime
from typing import Any

from django.utils import timezone
from more_itertools import flatten, map_reduce

from elefrac_admin.jobs.reporting import Report
from elefrac_admin.wording import counted, day, some_of
from matchmaking.core.advice import about_one_sided_wins
from matchmaking.imports.games import HistoryFile
from matchmaking.imports.in_words import in_words
from matchmaking.imports.plan import ImportPlan
from matchmaking.imports.repeats import RepeatFinder
from ratings.core.days import is_undated
from ratings.core.eligibility import Unrated
from ratings.core.records import Winner
from ratings.core.reports import MatchReport
from ratings.models import Generation, rated_modes
from ratings.players.identities import known_keys


class ImportSummary:
    def __init__(self, history: HistoryFile) -> None:
        self._history, self._repeats = history, RepeatFinder(history.file.is_midnight)
        self._rated_modes = rated_modes() | {mode.key for mode in history.new_modes}
        live = Generation.live()
        self._cutover, self._basis, self._now = live.rated_from, live.basis, timezone.now()
        self._counts: Counter[str] = Counter()
        self._reasons: Counter[Unrated | None] = Counter()
        self._winners: Counter[Winner | None] = Counter()
        self._player_ids: set[str] = set()
        self._first_held = ""
        self._example: MatchReport | None = None
        self._times: list[datetime] = []
        self._forfeits: list[str] = []
        self._differing: list[str] = []

    def add(self, plan: ImportPlan) -> None:
        """Counts what a part of the file brings."""
        arriving = plan.new + plan.completed
        unseen = {line.player_id for r in arriving for line in r.lines if not line.is_bot} - self._player_ids
        self._player_ids |= unseen
        self._counts.update(
            new=len(plan.new),
            completed=len(plan.completed),
            unchanged=len(plan.unchanged),
            held=len(plan.known.held),
            filled=plan.filled,
            newcomers=len(unseen) - len(known_keys(unseen)),
            half_scored=sum(report.with_both_scores_or_none() is not report for report in arriving),
            future=sum(report.played_at > self._now for report in arriving),
        )
        self._winners.update(
            report.winner for report in arriving if not report.winners_first or report.winner == Winner.DRAW
        )
        self._example = self._example or next((r for r in arriving if r.winner), None)
        self._repeats.look_at(arriving)
        self._reasons.update(report.why_unrated(self._cutover, self._rated_modes) for report in arriving)
        dated = [report.played_at for report in arriving if not is_undated(report.played_at)]
        self._counts["undated"] += len(arriving) - len(dated)
        if times := dated + self._times:
            self._times = [min(times), max(times)]
        self._forfeits += [report.match_id for report in arriving if report.scores_disagree]
        self._differing += [f"{match}: {' and '.join(names)}" for match, names in plan.differences.items()]
        self._first_held = self._first_held or next((report.match_id for report, _ in plan.known.held), "")

    def report(self) -> Report:
        n = self._counts
        parts = [f"{n['new']:,} new", f"{n['unchanged']:,} already stored"]
        if n["completed"]:
            parts.append(f"{n['completed']:,} with the result that a stored roster lacked")
        if n["held"]:
            parts.append(f"{n['held']:,} held")
        games = self._reasons.total() + n["unchanged"] + n["held"]

        notes = [f"Rated: {self._reasons[None]:,}."] if self._reasons else []
        notes += [
            f"Not rated ({why.label.lower()}): {count:,}." for why, count in self._reasons.items() if why
        ]
        if n["held"]:
            notes.append(
                f"Held in the inbox, because they may be under the wrong id: {n['held']:,}, "
                f"such as {self._first_held}. The job Recover results looks for their matches."
            )
        if n["newcomers"]:
            notes.append(f"New players: {n['newcomers']:,}.")
        players, draws = counted(len(self._player_ids), "player"), counted(self._winners[Winner.DRAW], "draw")
        if self._times:
            first, last = (day(self._history.file.as_local(at).date()) for at in self._times)
            notes.append(f"The new matches run from {first} to {last}, with {players} and {draws}.")
        elif n["undated"]:
            notes.append(f"The new matches have {players} and {draws}.")
        if n["undated"]:
            notes.append(f"With no date, and rated in row order before all dated matches: {n['undated']:,}.")
        if self._example and self._history.rests_on_a_guess():
            notes.append(f"Check how one match was read: {in_words(self._example, self._history.file)}.")
        if note := about_one_sided_wins(self._winners[Winner.SIDE_1], self._winners[Winner.SIDE_2]):
            notes.append(note)
        if self._history.new_modes:
            notes.append(f"New modes, balanced and rated: {', '.join(map(str, self._history.new_modes))}.")
        if n["filled"]:
            notes.append(f"Stored matches that gain a score, map, duration or day: {n['filled']:,}.")
        if self._differing:
            notes.append(
                "Stored matches with another score, map or duration, which stays: "
                f"{some_of(self._differing)}."
            )
        if n["half_scored"]:
            notes.append(f"Matches with only one side's score, which is left out: {n['half_scored']:,}.")
        if self._forfeits:
            notes.append(
                f"The scores disagree with the stated result, which stands: {some_of(self._forfeits)}."
            )
        if n["future"]:
            notes.append(f"Dated in the future: {n['future']:,}. Check the time zone and the date order.")
        details = self._left_out()
        if details:
            parts.append(f"and {counted(len(details['causes']), 'error')}, whose matches are left out")
        if self._history.offers_rereading:
            details["offers_rereading"] = True
        return Report(
            f"{counted(games, 'match', 'matches')}: {', '.join(parts)}.",
            notes + self._repeats.notes() + self._history.notes(),
            details,
            self._basis,
        )

    def _left_out(self) -> dict[str, Any]:
        """Gives each cause, and the rows of the bad matches as a table that can be mended and imported."""
        file = self._history.file
        if not file.problems.found:
            return {}
        causes = map_reduce(sorted(file.problems.found), lambda found: found[0], lambda found: found[1])
        (_, header), *rows = file.as_written(self._history.rows_left_out())
        table = [["problem", *header], *([" ".join(causes.get(row, ())), *cells] for row, cells in rows)]
        return {"causes": list(flatten(causes.values())), "left_out": table}
