"""What importing some games of a file would do, given what is stored."""

from collections.abc import Callable
from itertools import chain

from elefrac_admin.tablefile.problems import Problems
from matchmaking.core.filing import Fit, Hold, Roster, Waiting, compare, place
from matchmaking.models import ReceivedResult
from matchmaking.services.imports.games import FiledMatch, Games
from matchmaking.services.results.rosters import kept_ids, rosters_of
from ratings.core.reports import MatchReport
from ratings.models import Match
from ratings.services.facts.details import compare_details
from ratings.services.facts.matches import stored_matches


class ImportPlan:
    """A game that contradicts a stored match is a problem. A scoreboard of other players is held instead."""

    def __init__(self, found: Games, problems: Problems, waiting: Callable[[], Waiting]) -> None:
        self.new: list[MatchReport] = []
        self.completed: list[MatchReport] = []
        self.held: list[tuple[MatchReport, Hold]] = []
        self.unchanged: list[MatchReport] = []
        self._problems, self._waiting = problems, waiting
        self._stored = stored_matches(found)
        self._received = _received_before(list(found))
        self._kept_ids = kept_ids()
        # These are the stored games that come again with scores, a map or a duration.
        self._resent: dict[Match, MatchReport] = {}

        unseen: dict[str, list[FiledMatch]] = {match_id: [] for match_id in found}
        for game in chain.from_iterable(found.values()):
            if self._is_known(game):
                self.unchanged.append(game.report)
            elif self._has_distinct_people(game):
                unseen[game.report.match_id].append(game)
        self.fillings, self.differences = compare_details(self._resent)
        rosters = rosters_of(match_id for match_id, games in unseen.items() if games)
        for match_id, games in unseen.items():
            if len(games) == 1 and match_id not in rosters and match_id not in self._stored:
                self.new.append(games[0].report)
            else:
                self._plan(games, rosters.get(match_id))

    def _is_known(self, game: FiledMatch) -> bool:
        report = game.report
        match, received = self._stored.get(report.match_id), self._received.get(report.match_id, ())
        if not (match or received):
            return False
        fingerprints = {report.fingerprint(), game.bare_fingerprint}
        if match and match.fingerprint in fingerprints:
            if report.has_details:
                self._resent[match] = report
            return True
        return not fingerprints.isdisjoint(received)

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
                    self.held.append((report, Hold.SHARED_ID))
                else:
                    self.unchanged.append(report)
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
            if target == Hold.CONFLICT:
                self._refuse(row, report, "a different result is already stored under this id")
            elif isinstance(target, Hold):
                self.held.append((report, target))
            elif target == report.match_id:
                staying.append(report)
            else:  # moving it is for recovery, which shows a preview
                self.held.append((report, Hold.NO_FIT))
        if len(staying) == 1:
            return staying[0]
        self.held += [(report, Hold.SHARED_ID) for report in staying]
        return None

    def _refuse(self, row: int, report: MatchReport, cause: str) -> None:
        self._problems.add(row, "match_id", report.match_id, f"{cause}, and an import never replaces one")


def _received_before(match_ids: list[str]) -> dict[str, set[str]]:
    """Fingerprints by claimed id, so that a scoreboard that was moved or discarded does not come back."""
    seen: dict[str, set[str]] = {}
    received = ReceivedResult.objects.filter(claimed_id__among=match_ids)
    for match_id, fingerprint in received.values_list("claimed_id", "fingerprint"):
        seen.setdefault(match_id, set()).add(fingerprint)
    return seen
