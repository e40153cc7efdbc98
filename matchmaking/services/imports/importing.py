"""Imports a matches file of any size: all of it, or none."""

from collections.abc import Iterator
from contextlib import closing
from functools import cached_property

from more_itertools import flatten, partition

from elefrac_admin.db.bulk import in_batches, let_others_write, refresh_statistics
from elefrac_admin.errors import Conflict
from elefrac_admin.jobs.outcomes import record_outcome
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.previews import require_basis
from elefrac_admin.tablefile.problems import Problems, Unheeded
from elefrac_admin.tablefile.reader import TableFile
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.uploads import discard_upload
from matchmaking.core.filing import Hold, Roster, Waiting
from matchmaking.models import ReceivedResult
from matchmaking.services.imports.match_files import MATCHES_FILE, Games, MatchesFile
from matchmaking.services.imports.plan import ImportPlan
from matchmaking.services.imports.repeats import RepeatFinder
from matchmaking.services.imports.summary import ImportSummary
from matchmaking.services.lobbies.storage import with_lobby_parties
from matchmaking.services.results.filing import mark_held_copies_as_duplicates
from matchmaking.services.results.rosters import waiting_rosters
from ratings.core.reports import MatchReport
from ratings.models import Generation, Match, MatchImport, Participant, Player
from ratings.services.facts.changes import Touched, mark_stale
from ratings.services.facts.matches import MatchWriter, put_matches, stored_matches
from ratings.services.facts.staging import go_live, staged_import
from ratings.services.ledger.generations import ratings_lock
from ratings.services.ledger.updating import rate_waiting_changes
from ratings.services.players.accounts import Sighting, record_names
from ratings.services.players.identities import renamed_matches, stand_ins_for, stored_ids, without_identities

# With fewer, no query plan is slow enough to matter.
MANY_MATCHES = 10_000


def import_matches(source: Source, progress: Progress, *, preview: bool, basis: str | None = None) -> Report:
    file = TableFile(source, MATCHES_FILE, stored_ids=stored_ids)
    summary = ImportSummary(RepeatFinder(file.is_midnight))
    with closing(MatchesFile(file, progress)) as matches:
        planner = _Planner(matches, file.problems)
        if preview:
            for games in planner.parts(progress, "Checking matches"):
                summary.add(planner.plan(games))
            return summary.report(matches.notes() + file.notes())

        with staged_import() as staged:
            stage = _Stage(staged)
            for games in planner.parts(progress, "Storing matches"):
                with ratings_lock():
                    plan = planner.plan(games)
                    stage.add(plan)
                summary.add(plan)
                stage.rest()
            stage.name_new_players()
            report = summary.report(matches.notes() + file.notes())
            with ratings_lock():
                require_basis(basis, Generation.live().basis)
                stage.go_live()
                record_outcome(report)
    if planner.names_someone_erased:
        discard_upload(source)
    rate_waiting_changes(progress)
    return report


class _Stage:
    """New matches are stored as they come, hidden. What changes stored rows waits for the last step."""

    def __init__(self, staged: MatchImport) -> None:
        self._staged, self._touched = staged, Touched()
        self._writer = MatchWriter(self._touched, staged)
        self._completed: list[MatchReport] = []
        self._held: list[tuple[MatchReport, Hold]] = []
        self._known_players_names: list[Sighting] = []
        self._surveyed = 0

    def add(self, plan: ImportPlan) -> None:
        self._writer.put(with_lobby_parties(plan.new))
        self._writer.note_names(plan.unchanged + plan.completed)
        self._completed += plan.completed
        self._held += plan.held

    def rest(self) -> None:
        let_others_write()
        if len(self._touched.matches) >= max(MANY_MATCHES, 4 * self._surveyed):
            refresh_statistics(Match, Participant, Player)
            self._surveyed = len(self._touched.matches)

    def name_new_players(self) -> None:
        known, new = partition(lambda seen: seen.player in self._touched.players, self._writer.names_seen())
        for sightings in in_batches(new):
            with ratings_lock():
                record_names(sightings)
            let_others_write()
        self._known_players_names = list(known)

    def go_live(self) -> None:
        go_live(self._staged)
        rosters = stored_matches(report.match_id for report in self._completed)
        for report in self._completed:
            if report.match_id not in rosters or rosters[report.match_id].has_result:
                raise Conflict(
                    f"{report.match_id} has changed meanwhile, so nothing was imported. Try again."
                )
        put_matches(with_lobby_parties(self._completed), self._touched, self._staged)
        ReceivedResult.objects.bulk_create(
            (
                ReceivedResult.of(stray, status=ReceivedResult.Status.HELD, hold=why)
                for stray, why in self._held
            ),
            ignore_conflicts=True,
        )
        record_names(self._known_players_names)
        mark_held_copies_as_duplicates()
        mark_stale(self._touched)
        if not (self._touched.matches or self._held):
            self._staged.delete()


class _Planner:
    """Staged matches are hidden, so each part of a file is planned as it is in a preview."""

    def __init__(self, matches: MatchesFile, problems: Problems) -> None:
        self._matches, self._problems = matches, problems
        self.names_someone_erased = False

    def parts(self, progress: Progress, stage: str) -> Iterator[Games]:
        """If anything was wrong, the end raises a `Refusal`."""
        done = 0
        for games in self._parts(self._problems):
            yield games
            done += len(games)
            progress(stage, done, self._matches.match_ids)
        self._problems.refuse_if_any()

    def plan(self, games: Games) -> ImportPlan:
        return ImportPlan(games, self._problems, lambda: self._waiting)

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
        for match_id in stored_matches(rosters):
            del rosters[match_id]
        return Waiting((rosters | {roster.match_id: roster for roster in waiting_rosters()}).values())
