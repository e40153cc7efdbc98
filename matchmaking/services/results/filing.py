"""Moves received results into matches, and out again. Everything here runs under `ratings_lock`."""

from contextlib import suppress

from elefrac_admin.errors import Refusal
from matchmaking.core.filing import Hold
from matchmaking.models import Case, ReceivedResult
from matchmaking.services.results.doubts import doubt_about
from ratings.core.reports import MatchReport
from ratings.models import Match
from ratings.services.identities import SamePersonTwice
from ratings.services.matches import as_reported, put_matches, remove_match
from ratings.services.rerating import Touched

Status = ReceivedResult.Status


def file_under(result: ReceivedResult, match_id: str, touched: Touched, *, by_hand: bool = False) -> None:
    """Keeps whatever the id held, so that `take_out` can put it back."""
    if result.flaws:
        raise Refusal(f"{result} has a flaw, so nothing was filed. Mend it first.")
    displaced = as_reported(Match.objects.filter(external_id=match_id))
    put_matches([result.report._replace(match_id=match_id)], touched)
    result.displaced = displaced[0].to_json() if displaced else None
    if displaced and displaced[0].has_result:
        _hold_what_was_filed(match_id, Hold.CONFLICT)
    result.by_hand = by_hand
    conclude(result, Status.FILED if by_hand else _automatic_status(result, match_id), match_id)
    settle_copies(result.fingerprint, match_id)
    if not Case.objects.filter(match_id=match_id).exists():
        moved = Case.objects.filter(fingerprint=result.fingerprint, match_id=result.claimed_id)
        moved.update(match_id=match_id)


def settle_copies(fingerprint: str, match_id: str) -> None:
    """The same game, held under a wrong id, would count twice if it were filed as well."""
    copies = ReceivedResult.objects.filter(fingerprint=fingerprint, status=Status.HELD)
    copies.update(status=Status.DUPLICATE, hold="", filed_under=match_id)


def file_or_hold(
    result: ReceivedResult, target: str | Hold, touched: Touched, *, by_hand: bool = False
) -> bool:
    """For the paths that have nobody to refuse."""
    if doubt := doubt_about(result):
        target = doubt.hold
    if not isinstance(target, Hold):
        try:
            file_under(result, target, touched, by_hand=by_hand)
        except SamePersonTwice:
            target = Hold.MERGED
        except Refusal:
            target = Hold.CORRECTED
        else:
            return True
    hold(result, target)
    return False


def take_out(result: ReceivedResult, match: Match, touched: Touched) -> None:
    """Puts back what the filing replaced, unless that has since gone elsewhere or become impossible."""
    earlier = MatchReport.from_json(result.displaced) if result.displaced else None
    result.displaced = None
    _hold_what_was_filed(match.external_id, Hold.UNDONE)
    if earlier and not (
        earlier.has_result and Match.objects.filter(fingerprint=earlier.fingerprint()).exists()
    ):
        with suppress(SamePersonTwice):
            put_matches([earlier], touched)
            ousted = ReceivedResult.objects.filter(fingerprint=earlier.fingerprint(), status=Status.HELD)
            if first := ousted.order_by("pk").first():
                conclude(first, _automatic_status(first, match.external_id), match.external_id)
                settle_copies(first.fingerprint, match.external_id)
            return
    remove_match(match, touched)


def hold(result: ReceivedResult, why: Hold) -> None:
    result.status, result.hold, result.filed_under = Status.HELD, Hold.FLAWED if result.flaws else why, ""
    result.save()


def require_held(result: ReceivedResult) -> None:
    result.refresh_from_db(fields=["status"])  # filing one result settles its copies
    if result.status != Status.HELD:
        raise Refusal(f"{result} is no longer held, so nothing was changed. Look again.")


def why_held(result: ReceivedResult) -> str:
    if result.status == Status.PENDING:
        return "It is stored, and will be filed within a few minutes."
    if result.flaws:
        return f"{Hold.FLAWED.label}. {'; '.join(result.flaws)}."
    doubt = doubt_about(result)
    return f"{result.get_hold_display()}. {doubt.explanation if doubt else ''}".strip()


def conclude(result: ReceivedResult, status: Status, match_id: str = "") -> None:
    result.status, result.hold, result.filed_under = status, "", match_id
    result.save()


def _automatic_status(result: ReceivedResult, match_id: str) -> Status:
    return Status.ACCEPTED if match_id == result.claimed_id else Status.REFILED


def _hold_what_was_filed(match_id: str, why: Hold) -> None:
    """A scoreboard that loses its match goes back to the inbox, with any copies of it."""
    scoreboards = [r.pk for r in ReceivedResult.objects.filter(filed_under=match_id) if r.report.has_result]
    held = {"status": Status.HELD, "hold": why, "filed_under": "", "by_hand": why == Hold.UNDONE}
    ReceivedResult.objects.filter(pk__in=scoreboards).update(**held)
