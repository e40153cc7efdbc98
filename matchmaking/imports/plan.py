"""What importing some games of a file would do, given what is stored."""

from collections.abc import Callable
from itertools import chain

from elefrac_admin.tablefile.problems import Problems
from matchmaking.core.differences import contradicted_details
from matchmaking.core.filing import Fit, Hold, Roster, Waiting, compare, place
from matchmaking.core.sources import Scoreboard, in_terms_of, work_out
from matchmaking.imports.games import FiledMatch, Games
from matchmaking.imports.stored_games import KnownGames
from matchmaking.models import ReceivedResult
from matchmaking.results.rosters import rosters_of
from matchmaking.sources.reading import counting, sources_of
from matchmaking.sources.working_out import agreeing_with_stored
from ratings.core.reports import MatchFacts, MatchReport
from ratings.matches.storing import stored_matches
from ratings.models import Match
from ratings.players.identities import kept_ids


class ImportPlan:
    """A game that contradicts a stored match is a problem. A scoreboard of other players is held instead."""

    def __init__(self, found: Games, problems: Problems, waiting: Callable[[], Waiting]) -> None:
        self.new: list[MatchReport] = []
        self.completed: list[MatchReport] = []
        self.unchanged: list[MatchReport] = []
        self.known = KnownGames()
        # How many stored matches gain a score, map or duration, and which have others that stay.
        self.filled = 0
        self.differences: dict[Match, list[str]] = {}
        self._problems, self._waiting = problems, waiting
        self._stored = stored_matches(found)
        self._received = _received_before(list(found))
        self._kept_ids = kept_ids()
        self._resent: list[MatchReport] = []

        unseen: dict[str, list[FiledMatch]] = {match_id: [] for match_id in found}
        for game in chain.from_iterable(found.values()):
            if self._is_known(game):
                self.unchanged.append(game.report)
            elif self._has_distinct_people(game):
                unseen[game.report.match_id].append(game)
        rosters = rosters_of(match_id for match_id, games in unseen.items() if games)
        for match_id, games in unseen.items():
            if len(games) == 1 and match_id not in rosters and match_id not in self._stored:
                self.new.append(games[0].report)
            else:
                self._plan(games, rosters.get(match_id))
        self._compare_resent()
        for report in self.completed:
            self._add_as_source(report)

    def _is_known(self, game: FiledMatch) -> bool:
        report = game.report
        match, received = self._stored.get(report.match_id), self._received.get(report.match_id, {})
        if not (match or received):
            return False
        fingerprints = [report.fingerprint(), game.bare_fingerprint]
        if match and match.fingerprint in fingerprints:
            self._resent.append(report._replace(pinned_fingerprint=match.fingerprint))
            return True
        entry = next((received[each] for each in fingerprints if each in received), None)
        if entry and (entry.imported_by_id or report.has_details):
            self.known.in_the_inbox.append((entry.pk, report._replace(pinned_fingerprint=entry.fingerprint)))
        return entry is not None

    def _compare_resent(self) -> None:
        """A file is a source even of what it only repeats, unless that could never be undone."""
        kept, sources = self._kept_ids, sources_of({self._stored[r.match_id] for r in self._resent})
        for report in self._resent:
            match = self._stored[report.match_id]
            own = sources[match]
            reported = (work_out(counting(own), [], kept) or MatchFacts.of(report)).report
            sent = in_terms_of(reported, report.with_both_scores_or_none(), kept)
            is_same_game = report.has_result == reported.has_result
            fills = is_same_game and reported.with_details_from(sent) != reported
            self.filled += fills
            if is_same_game and (differing := contradicted_details(reported, sent)):
                self.differences[match] = differing
            if not (fills or any(source.can_be_undone for source in own)):
                continue
            has_one_story = all(source.pk is None and source.record == own[0].record for source in own)
            if is_same_game and has_one_story and sent == reported:
                self.known.repeated.append(match.pk)
                self.known.seen[match.pk] = match.fingerprint
            else:
                self._add_as_source(report)

    def _add_as_source(self, report: MatchReport) -> None:
        match = self._stored[report.match_id]
        self.known.reports.append(report)
        self.known.seen[match.pk] = match.fingerprint

    def _has_distinct_people(self, game: FiledMatch) -> bool:
        ids = [line.player_id for line in game.report.humans] if self._kept_ids else []
        if len({self._kept_ids.get(player_id, player_id) for player_id in ids}) == len(ids):
            return True
        problem = "it holds two accounts that were merged into one. Undo the merge first"
        self._problems.add(game.first_row, "match_id", game.report.match_id, problem)
        return False

    def _plan(self, games: list[FiledMatch], own: Roster | None) -> None:
        """The games of one id."""
        roster = None
        for row, report, _ in games:
            if report.has_result:
                continue
            if own and own.has_result:
                if compare(report, own).fit == Fit.NONE:
                    self.known.held.append((report, Hold.SHARED_ID))
                else:
                    self.unchanged.append(report)
                    self._resent.append(report)
            elif roster or report.match_id in self._stored:
                self._refuse(row, report, "a different roster already has this id")
            else:
                roster = report
        if roster and own is None:
            own = Roster.of(roster)

        owner = self._choose_owner([game for game in games if game.report.has_result], own)
        if arriving := owner or roster:
            (self.completed if arriving.match_id in self._stored else self.new).append(arriving)

    def _choose_owner(self, scoreboards: list[FiledMatch], own: Roster | None) -> MatchReport | None:
        """Holds every scoreboard but the one that clearly belongs under the id."""
        staying = []
        for row, report, _ in scoreboards:
            exact = own is None or compare(report, own).fit == Fit.EXACT
            target = place(report, own, Waiting([]) if exact else self._waiting())
            if target == Hold.CONFLICT and self._bears_out_the_winner(report):
                staying.append(report)
            elif target == Hold.CONFLICT:
                self._refuse(row, report, "a different result is already stored under this id")
            elif isinstance(target, Hold):
                self.known.held.append((report, target))
            elif target == report.match_id:
                staying.append(report)
            else:  # moving it is for recovery, which shows a preview
                self.known.held.append((report, Hold.NO_FIT))
        if len(staying) == 1:
            return staying[0]
        self.known.held += [(report, Hold.SHARED_ID) for report in staying]
        return None

    def _bears_out_the_winner(self, report: MatchReport) -> bool:
        match = self._stored.get(report.match_id)
        return bool(match and agreeing_with_stored({match: Scoreboard(report)}))

    def _refuse(self, row: int, report: MatchReport, cause: str) -> None:
        self._problems.add(row, "match_id", report.match_id, f"{cause}, and an import never replaces one")


def _received_before(match_ids: list[str]) -> dict[str, dict[str, ReceivedResult]]:
    """By claimed id and fingerprint, so that a scoreboard that was moved or discarded does not come back."""
    seen: dict[str, dict[str, ReceivedResult]] = {}
    received = ReceivedResult.objects.filter(claimed_id__among=match_ids)
    for result in received.only("claimed_id", "fingerprint", "imported_by"):
        seen.setdefault(result.claimed_id, {})[result.fingerprint] = result
    return seen
