"""Imports a history of any size: all of it, or none."""

import hashlib
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path

from django.db.models import Q
from more_itertools import flatten, partition

from elefrac_admin.db.bulk import in_batches, let_others_write, refresh_statistics
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.outcomes import record_outcome
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.previews import basis_of, require_basis
from elefrac_admin.tablefile.problems import Problems, Unheeded
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.uploads import discard_upload
from matchmaking.core.filing import Roster, Waiting
from matchmaking.imports.additions import store_modes_and_audit, store_player_details
from matchmaking.imports.games import Games, HistoryFile
from matchmaking.imports.plan import ImportPlan
from matchmaking.imports.stored_games import KnownGames, store_known_games
from matchmaking.imports.summary import ImportSummary
from matchmaking.lobbies.storage import with_lobby_parties
from matchmaking.results.filing import mark_held_copies_as_duplicates
from matchmaking.results.releasing import hold_repeats_of
from matchmaking.results.rosters import waiting_rosters
from matchmaking.sources.working_out import apply_waiting_edits
from ratings.core.labels import with_labels
from ratings.kills.feeds import attach_waiting_feeds
from ratings.ledger.changes import Touched, mark_stale
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_waiting_changes
from ratings.matches.staging import go_live, staged_import
from ratings.matches.storing import MatchWriter, stored_matches
from ratings.matches.voids import refresh_voids
from ratings.models import Generation, Match, MatchImport, Participant, Player
from ratings.modes.erased_labels import StandIns
from ratings.players.accounts import Sighting, record_names
from ratings.players.identities import renamed_matches, stand_ins_for, without_identities

# With fewer, no query plan is slow enough to matter.
MANY_MATCHES = 10_000


def import_history(
    history: HistoryFile,
    source: Source,
    progress: Progress,
    *,
    preview: bool,
    basis: str | None,
    holds_lock: bool = False,
) -> Report:
    summary, planner = ImportSummary(history), _Planner(history)
    with closing(history):
        if preview:
            for games in planner.parts(progress, "Checking matches"):
                summary.add(planner.plan(games))
            return summary.report()

        with staged_import(holds_lock=holds_lock) as staged:
            stage = _Stage(staged, history, source)
            for games in planner.parts(progress, "Storing matches"):
                with ratings_lock():
                    plan = planner.plan(games)
                    stage.add(plan)
                summary.add(plan)
                stage.rest()
            stage.name_new_players()
            report = summary.report()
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

    def __init__(self, staged: MatchImport, history: HistoryFile, source: Source) -> None:
        self._staged, self._history, self._touched = staged, history, Touched()
        self._writer = MatchWriter(self._touched, staged)
        self._file_name, self._digest = source.name, _digest_of(source)
        self._known = KnownGames()
        self._completed = self._filled = 0
        self._known_players_names: list[Sighting] = []
        self._surveyed = 0

    def add(self, plan: ImportPlan) -> None:
        self._writer.add(with_lobby_parties(plan.new))
        self._writer.note_names(plan.unchanged + plan.completed)
        self._known.add(plan.known)
        self._completed += len(plan.completed)
        self._filled += plan.filled

    def rest(self) -> None:
        let_others_write()
        if len(self._touched.matches) >= max(MANY_MATCHES, 4 * self._surveyed):
            refresh_statistics(Match, Participant, Player)
            self._surveyed = len(self._touched.matches)

    def name_new_players(self) -> None:
        known, new = partition(lambda seen: seen.player in self._touched.players, self._writer.names_seen())
        for sightings in in_batches(new):
            with ratings_lock():
                record_names(sightings, self._staged)
            let_others_write()
        self._known_players_names = list(known)

    def go_live(self) -> None:
        staged, touched, earlier = self._staged, self._touched, self._same_file_imported()
        # A file that brings nothing new still keeps its matches if another import of them is undone.
        is_kept = self._brings_anything() or (bool(self._known) and earlier is None)
        staged.header, staged.digest = self._history.file.header_digest, self._digest
        go_live(staged, len(touched.added) + self._completed)
        store_modes_and_audit(self._history.new_modes, self._file_name, staged if is_kept else None)
        if is_kept:
            store_known_games(self._known, staged, touched)
        record_names(self._known_players_names, staged if is_kept else earlier)
        if players := self._history.players():
            store_player_details(players, staged if is_kept else earlier)
        self._history.remember()
        apply_waiting_edits(Match.objects.filter(imported_by=staged), touched)
        # A correction of such a result must not fail the whole import, which warns of repeats anyway.
        with suppress(Refusal):
            hold_repeats_of(Match.objects.filter(imported_by=staged), staged.started_at, touched)
        refresh_voids(touched)
        attach_waiting_feeds()
        mark_held_copies_as_duplicates(touched)
        mark_stale(touched)
        if not is_kept:
            staged.delete()

    def _brings_anything(self) -> bool:
        return bool(self._touched.added or self._completed or self._filled or self._known.held)

    def _same_file_imported(self) -> MatchImport | None:
        # Where an import's digest was not kept, its file's name has to do.
        same_file = Q(digest=self._digest) | Q(digest="", job__parameters__source__name=self._file_name)
        return MatchImport.objects.filter(same_file, state=MatchImport.State.LIVE).first()


def _digest_of(source: Source) -> str:
    """A bot's dump may be a folder."""
    path = Path(source.path)
    files = sorted(each for each in path.iterdir() if each.is_file()) if path.is_dir() else [path]
    digests = []
    for each in files:
        with each.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digests[0] if len(digests) == 1 else basis_of(*digests)


class _Planner:
    """Staged matches are hidden, so each part of a file is planned as it is in a preview."""

    def __init__(self, history: HistoryFile) -> None:
        self._matches, self._problems = history, history.file.problems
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
            self.names_someone_erased |= remove_erased_from(found)
            yield found

    @cached_property
    def _waiting(self) -> Waiting:
        """The rosters without a result: those that were stored, and those anywhere in the file."""
        in_file = (game.report for part in self._parts(Unheeded()) for game in flatten(part.values()))
        rosters = {report.match_id: Roster.of(report) for report in in_file if not report.has_result}
        for match_id in stored_matches(rosters):
            del rosters[match_id]
        return Waiting((rosters | {roster.match_id: roster for roster in waiting_rosters()}).values())


def remove_erased_from(found: Games) -> bool:
    """Changes a part of a file in place, and says whether it named anyone who was erased."""
    stand_ins, labels = stand_ins_for(game.report for game in flatten(found.values())), StandIns.stored()
    for games in found.values() if stand_ins or labels else ():
        games[:] = [
            game._replace(report=with_labels(without_identities(game.report, stand_ins), labels.relabel))
            for game in games
        ]
    renamed = renamed_matches(found)
    for sent, present in renamed.items():
        found[present] = [
            game._replace(report=game.report._replace(match_id=present)) for game in found.pop(sent)
        ]
    return bool(stand_ins or renamed or labels.replaced)
