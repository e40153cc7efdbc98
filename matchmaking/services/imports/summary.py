"""What an import of matches did, or would do, in words."""

from collections import Counter

from django.utils import timezone

from elefrac_admin.jobs.reporting import Report
from elefrac_admin.web.formats import counted
from matchmaking.services.imports.plan import ImportPlan
from matchmaking.services.imports.repeats import RepeatFinder
from ratings.core.eligibility import Unrated
from ratings.models import Generation
from ratings.services.players.identities import known_keys


class ImportSummary:
    def __init__(self, repeats: RepeatFinder) -> None:
        self._repeats = repeats
        live = Generation.live()
        self._cutover, self._basis, self._now = live.rated_from, live.basis, timezone.now()
        self._counts: Counter[str] = Counter()
        self._reasons: Counter[Unrated | None] = Counter()
        self._player_ids: set[str] = set()
        self._first_held = ""

    def add(self, plan: ImportPlan) -> None:
        """Counts what a part of the file brings."""
        arriving = plan.new + plan.completed
        unseen = {line.player_id for r in arriving for line in r.lines if not line.is_bot} - self._player_ids
        self._player_ids |= unseen
        self._counts.update(
            new=len(plan.new),
            completed=len(plan.completed),
            unchanged=len(plan.unchanged),
            held=len(plan.held),
            newcomers=len(unseen) - len(known_keys(unseen)),
            future=sum(report.played_at > self._now for report in arriving),
        )
        self._repeats.look_at(arriving)
        self._reasons.update(report.why_unrated(self._cutover) for report in arriving)
        self._first_held = self._first_held or next((report.match_id for report, _ in plan.held), "")

    def report(self, remarks: list[str]) -> Report:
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
        if n["future"]:
            notes.append(f"Dated in the future: {n['future']:,}. Check the time zone and the date order.")
        return Report(
            f"{counted(games, 'match', 'matches')}: {', '.join(parts)}.",
            notes + self._repeats.notes() + remarks,
            basis=self._basis,
        )
