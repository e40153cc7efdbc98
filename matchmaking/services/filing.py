"""Moves received results into matches, and out again. Everything here runs under `ratings_lock`."""

from matchmaking.core.filing import Hold
from matchmaking.models import ReceivedResult
from ratings.core.reports import MatchReport
from ratings.models import Match
from ratings.services.identities import SamePersonTwice
from ratings.services.matches import as_reported, put_matches, remove_match
from ratings.services.rerating import Touched

Status = ReceivedResult.Status


def file_under(result: ReceivedResult, match_id: str, touched: Touched, *, by_hand: bool = False) -> None:
    """Keeps whatever the id held, so that `take_out` can put it back."""
    displaced = as_reported(Match.objects.filter(external_id=match_id))
    put_matches([result.report._replace(match_id=match_id)], touched)
    result.displaced = displaced[0].to_json() if displaced else None
    automatic = Status.ACCEPTED if match_id == result.claimed_id else Status.REFILED
    result.by_hand = by_hand
    conclude(result, Status.FILED if by_hand else automatic, match_id)

    # The same game, held under a wrong id, would count twice if it were filed as well.
    copies = ReceivedResult.objects.filter(fingerprint=result.fingerprint, status=Status.HELD)
    copies.update(status=Status.DUPLICATE, hold="", filed_under=match_id)


def file_or_hold(result: ReceivedResult, target: str | Hold, touched: Touched) -> bool:
    """For the automatic paths, which have nobody to refuse."""
    if not isinstance(target, Hold):
        try:
            file_under(result, target, touched)
        except SamePersonTwice:
            target = Hold.MERGED
        else:
            return True
    hold(result, target)
    return False


def take_out(result: ReceivedResult, match: Match, touched: Touched) -> None:
    if result.displaced:
        put_matches([MatchReport.from_json(result.displaced)], touched)
    else:
        remove_match(match, touched)
    result.displaced = None


def hold(result: ReceivedResult, why: Hold) -> None:
    result.status, result.hold, result.filed_under = Status.HELD, why, ""
    result.save()


def conclude(result: ReceivedResult, status: Status, match_id: str = "") -> None:
    result.status, result.hold, result.filed_under = status, "", match_id
    result.save()
