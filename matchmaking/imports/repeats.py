"""Warns of a file's games that repeat a stored one, or an earlier one in the file, under another id."""

from collections.abc import Callable, Sequence
from datetime import datetime

from elefrac_admin.db.bulk import in_batches
from matchmaking.core.repeats import game_of
from ratings.core.reports import MatchReport
from ratings.matches.storing import as_reported
from ratings.models import Match
from ratings.players.identities import kept_ids

REPEATS_NAMED = 5


class RepeatFinder:
    """Matches that have only a date may repeat: the same sides can meet twice in a day."""

    def __init__(self, is_only_a_date: Callable[[datetime], bool]) -> None:
        self._is_only_a_date, self._kept = is_only_a_date, kept_ids()
        self._has_history = Match.objects.exists()
        # Hashes, because a million games would not fit in memory.
        self._seen: set[int] = set()
        self._repeats: list[str] = []

    def look_at(self, arriving: Sequence[MatchReport]) -> None:
        timed = [r for r in arriving if r.has_result and not self._is_only_a_date(r.played_at)]
        for times in in_batches({report.played_at for report in timed} if self._has_history else ()):
            stored = Match.objects.filter(played_at__in=times, has_result=True)
            self._seen.update(map(self._mark, as_reported(stored)))
        for report in timed:
            mark = self._mark(report)
            if mark in self._seen:
                self._repeats.append(report.match_id)
            self._seen.add(mark)

    def notes(self) -> list[str]:
        if not self._repeats:
            return []
        return [
            f"With the same time, players, sides and result as another match: {len(self._repeats):,}, "
            f"such as {', '.join(self._repeats[:REPEATS_NAMED])}. Each counts, so void any that is a repeat."
        ]

    def _mark(self, report: MatchReport) -> int:
        return hash(game_of(report, self._kept))
