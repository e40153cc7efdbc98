"""Puts the misfiled scoreboards of all history where they belong.

1. A stored result that does not fit the lobby, or the held roster, of its id is taken out and held.
2. Each held result is placed again. Two that want the same match both wait, and the round is
   repeated while filing one settles another.
3. A stored roster takes the scoreboard of the same players and end time from under another id.

Before that, any result whose status disagrees with the stored matches is made to agree with them.
"""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from more_itertools import map_reduce

from elefrac_admin.db.bulk import in_batches
from elefrac_admin.jobs.outcomes import record_outcome
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.previews import basis_of, require_basis
from elefrac_admin.wording import counted
from matchmaking.core.filing import DOUBTS, Fit, Hold, Roster, Waiting, compare, place, place_one_of_several
from matchmaking.models import Lobby, ReceivedResult
from matchmaking.results.filing import file_or_hold, file_under, mark_held_copies_as_duplicates, take_game_out
from matchmaking.results.rosters import lobby_rosters, rosters_of, waiting_rosters
from matchmaking.results.states import Status, disagreements, hold, move
from ratings.core.records import SIDES
from ratings.core.reports import MatchReport
from ratings.ledger.changes import Touched, mark_stale
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_waiting_changes
from ratings.matches.storing import as_reported
from ratings.models import Correction, Match, Participant, rated_modes

# The same players cannot finish two games this close together.
SAME_END = timedelta(minutes=2)
MOVES_SHOWN = 100

Move = tuple[str, str]


def recover_results(progress: Progress, *, preview: bool, basis: str | None = None) -> Report:
    """A preview does the same work, and rolls it back."""
    with_lobby = _unvouched().filter(external_id__in=Lobby.objects.values("external_id"))
    suspects = [report.match_id for report in _misfits(with_lobby, progress)]
    progress("Pairing scoreboards with rosters")
    with ratings_lock():
        before, touched, withdrawn = usable_matches(), Touched(), []
        _correct_statuses()
        for misfit in list(_misfits(_unvouched().filter(external_id__among=suspects), progress)):
            _withdraw(misfit, touched)
            withdrawn.append(misfit.match_id)
        withdrawn += _reinstate_held_rosters(touched)
        moves = _place_held(touched) + _pair_stored(touched)
        mark_stale(touched)

        be, held = "would be" if preview else "now", ReceivedResult.objects.filter(status=Status.HELD).count()
        report = Report(
            f"Usable team matches: {before:,} before, {usable_matches():,} after.",
            [f"{counted(len(moves), 'scoreboard')} {be} filed.", f"{held:,} {be} held in the inbox."],
            {"moves": moves[:MOVES_SHOWN]},
            basis_of(sorted(withdrawn), sorted(moves)),
        )
        require_basis(basis, report.basis)
        record_outcome(report)
        transaction.set_rollback(preview)
    if not preview:
        rate_waiting_changes(progress)
    return report


def usable_matches() -> int:
    """Counts the matches that are rated, or would be without a cutover."""
    humans = Participant.objects.filter(match=OuterRef("pk"), player__isnull=False)
    both_sides = (Exists(humans.filter(team=team)) for team in SIDES)
    return Match.objects.filter(*both_sides, mode__in=rated_modes(), has_result=True, voided=False).count()


def _correct_statuses() -> None:
    for result in list(disagreements()):
        was_set_aside = result.status in (Status.HELD, Status.DISCARDED)
        hold(result, Hold.CONFLICT)
        if was_set_aside:
            move(result, Status.ACCEPTED, under=result.claimed_id)
        else:
            result.sources.update(match=None)


def _unvouched() -> QuerySet[Match]:
    """Stored results that no admin has filed or corrected."""
    by_hand = ReceivedResult.objects.filter(by_hand=True).values("filed_under")
    corrected = Correction.objects.in_force(Correction.Kind.VOID, Correction.Kind.EDIT).values("match_id")
    results = Match.objects.filter(has_result=True)
    return results.exclude(external_id__in=by_hand).exclude(external_id__in=corrected)


def _without_lobby() -> QuerySet[Match]:
    # With `NOT IN`, PostgreSQL would read every lobby for each match once they outgrow its memory.
    return _unvouched().exclude(Exists(Lobby.objects.filter(external_id=OuterRef("external_id"))))


def _misfits(matches: QuerySet[Match], progress: Progress) -> Iterator[MatchReport]:
    ids = list(matches.values_list("external_id", flat=True))
    checked = 0
    for batch in in_batches(ids):
        progress("Checking results against their lobbies", checked, len(ids))
        lobbies, checked = lobby_rosters(batch), checked + len(batch)
        for report in as_reported(Match.objects.filter(external_id__in=batch)):
            if compare(report, lobbies[report.match_id]).fit == Fit.NONE:
                yield report


def _reinstate_held_rosters(touched: Touched) -> list[str]:
    """A roster is held when it finds other players' scoreboard under its id. Returns the ids won back."""
    reinstated = []
    for held in ReceivedResult.objects.filter(status=Status.HELD, hold=Hold.SHARED_ID, by_hand=False):
        if held.report.has_result:
            continue
        for occupant in as_reported(_without_lobby().filter(external_id=held.claimed_id)):
            if compare(occupant, Roster.of(held.report)).fit == Fit.NONE:
                _withdraw(occupant, touched)
                file_under(held, held.claimed_id, touched)
                reinstated.append(held.claimed_id)
    return reinstated


def _withdraw(report: MatchReport, touched: Touched) -> ReceivedResult:
    """Turns a stored match back into a result that waits to be filed."""
    result = take_game_out(Match.objects.get(external_id=report.match_id), touched, Hold.NO_FIT)
    result.was_stored = True
    result.save()
    return result


def _place_held(touched: Touched) -> list[Move]:
    moves: list[Move] = []
    mark_held_copies_as_duplicates(touched)
    while True:
        held = list(
            ReceivedResult.objects.filter(status=Status.HELD, by_hand=False)
            .exclude(hold__in=[Hold.MERGED, Hold.CORRECTED, *DOUBTS])
            .order_by("played_at", "pk")
        )
        waiting, rosters = Waiting(waiting_rosters()), rosters_of({result.claimed_id for result in held})
        targets = {
            result: place(result.report, own, waiting)
            if (own := rosters.get(result.claimed_id))
            else place_one_of_several(result.report, waiting)
            for result in held
        }
        claims = map_reduce((r for r in held if not isinstance(targets[r], Hold)), targets.__getitem__)
        # Copies of one game are not rivals, and only one of them is filed.
        settled = {
            results[0].fingerprint: (results[0], target)
            for target, results in claims.items()
            if len({result.fingerprint for result in results}) == 1
        }
        if not settled:
            for result, target in targets.items():
                hold(result, target if isinstance(target, Hold) else Hold.AMBIGUOUS)
            return moves
        for result, target in settled.values():
            if file_or_hold(result, target, touched):
                moves.append((result.claimed_id, target))


def _pair_stored(touched: Touched) -> list[Move]:
    rosters = rosters_of(Match.objects.filter(has_result=False).values_list("external_id", flat=True))
    pairs = [
        (report, roster.match_id)
        for roster in rosters.values()
        for report in as_reported(
            _without_lobby().filter(played_at__range=(roster.at - SAME_END, roster.at + SAME_END))
        )
        if compare(report, roster).fit == Fit.EXACT
    ]
    mentions = Counter(match_id for report, target in pairs for match_id in (report.match_id, target))
    moves = []
    for report, target in pairs:
        if mentions[report.match_id] == mentions[target] == 1:
            file_under(_withdraw(report, touched), target, touched)
            moves.append((report.match_id, target))
    return moves
