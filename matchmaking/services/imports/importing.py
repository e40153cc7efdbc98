"""Imports a matches file of any size: all of it, or none."""

from collections.abc import Iterator
from contextlib import closing
from functools import cached_property

from more_itertools import consume, flatten

from elefrac_admin.db.bulk import refresh_statistics
from elefrac_admin.jobs.outcomes import record_outcome
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.previews import require_basis
from elefrac_admin.tablefile.problems import Problems, Unheeded
from elefrac_admin.tablefile.reader import TableFile
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.uploads import discard_upload
from matchmaking.core.filing import Roster, Waiting
from matchmaking.models import ReceivedResult
from matchmaking.services.imports.match_files import MATCHES_FILE, Games, MatchesFile
from matchmaking.services.imports.plan import ImportPlan
from matchmaking.services.imports.repeats import RepeatFinder
from matchmaking.services.imports.summary import ImportSummary
from matchmaking.services.lobbies.storage import with_lobby_parties
from matchmaking.services.results.filing import settle_held_copies
from matchmaking.services.results.rosters import waiting_rosters
from ratings.models import Generation, Match, Participant, Player
from ratings.services.facts.changes import Touched, mark_stale
from ratings.services.facts.matches import MatchWriter, stored_matches
from ratings.services.ledger.generations import ratings_lock
from ratings.services.ledger.updating import catch_up
from ratings.services.players.identities import renamed_matches, stand_ins_for, stored_ids, without_identities

# With fewer, no query plan is slow enough to matter.
MANY_MATCHES = 10_000


def import_matches(source: Source, progress: Progress, *, preview: bool, basis: str | None = None) -> Report:
    file = TableFile(source, MATCHES_FILE, stored_ids=stored_ids)
    summary = ImportSummary(RepeatFinder(file.is_midnight))
    with closing(MatchesFile(file, progress)) as matches:
        planner = _Planner(matches, file.problems, summary)
        if preview:
            consume(planner.plans(progress, "Checking matches"))
            return summary.report(matches.notes() + file.notes())
        progress("Storing matches")
        with ratings_lock():
            require_basis(basis, Generation.live().basis)
            _store(planner.plans(progress, "Storing matches"))
            report = record_outcome(summary.report(matches.notes() + file.notes()))
    if planner.names_someone_erased:
        discard_upload(source)
    catch_up(progress)
    return report


def _store(plans: Iterator[ImportPlan]) -> None:
    writer, surveyed = MatchWriter(touched := Touched()), 0
    for plan in plans:
        writer.put(with_lobby_parties(plan.new + plan.completed))
        writer.note_names(plan.unchanged)
        ReceivedResult.objects.bulk_create(
            ReceivedResult.of(stray, status=ReceivedResult.Status.HELD, hold=why) for stray, why in plan.held
        )
        if len(touched.matches) >= max(MANY_MATCHES, 4 * surveyed):
            refresh_statistics(Match, Participant, Player)
            surveyed = len(touched.matches)
    writer.finish()
    settle_held_copies()
    mark_stale(touched)


class _Planner:
    """Plans each part of a file as if no earlier part had been stored, so that a preview agrees."""

    def __init__(self, matches: MatchesFile, problems: Problems, summary: ImportSummary) -> None:
        self._matches, self._problems, self._summary = matches, problems, summary
        self.names_someone_erased = False

    def plans(self, progress: Progress, stage: str) -> Iterator[ImportPlan]:
        """If anything was wrong, the end raises a `Refusal`."""
        self._stored_rosters, done = waiting_rosters(), 0
        self._last_key = Match.objects.order_by("-pk").values_list("pk", flat=True).first() or 0
        for games in self._parts(self._problems):
            plan = ImportPlan(games, self._problems, lambda: self._waiting)
            self._summary.add(plan)
            yield plan
            progress(stage, done := done + len(games), self._matches.match_ids)
        self._problems.refuse_if_any()

    def _parts(self, problems: Problems) -> Iterator[Games]:
        for found in self._matches.parts(problems):
            if stand_ins := stand_ins_for(game.report for game in flatten(found.values())):
                self.names_someone_erased = True
                for games in found.values():
                    games[:] = [
                        game._replace(report=without_identities(game.report, stand_ins)) for game in games
                    ]
            for sent, present in renamed_matches(found).items():
                self.names_someone_erased = True
                found[present] = [
                    game._replace(report=game.report._replace(match_id=present)) for game in found.pop(sent)
                ]
            yield found

    @cached_property
    def _waiting(self) -> Waiting:
        """The rosters without a result: those that were stored, and those anywhere in the file."""
        in_file = (game.report for part in self._parts(Unheeded()) for game in flatten(part.values()))
        rosters = {report.match_id: Roster.of(report) for report in in_file if not report.has_result}
        for match_id, match in stored_matches(rosters).items():
            if match.pk <= self._last_key:
                del rosters[match_id]
        return Waiting((rosters | {roster.match_id: roster for roster in self._stored_rosters}).values())
