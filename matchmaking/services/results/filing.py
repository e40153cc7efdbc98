"""Moves received results into matches, and out again. Everything here runs under `ratings_lock`."""

from contextlib import suppress

from django.db.models import QuerySet

from elefrac_admin.errors import Refusal
from matchmaking.core.filing import Hold
from matchmaking.models import ReceivedResult
from matchmaking.services.cases.handling import follow_game
from matchmaking.services.lobbies.storage import with_lobby_parties
from matchmaking.services.results.doubts import doubt_about
from matchmaking.services.results.states import COUNTING, Status, hold, move
from ratings.core.reports import MatchReport
from ratings.models import Match
from ratings.services.facts.changes import Touched
from ratings.services.facts.matches import as_reported, put_matches, remove_match
from ratings.services.facts.staging import BeingImported
from ratings.services.players.identities import SamePersonTwice


def file_under(result: ReceivedResult, match_id: str, touched: Touched, status: Status | None = None) -> None:
    """Makes a result count. A scoreboard that it replaces is held, and `take_out` can put that back."""
    if result.flaws:
        raise Refusal(f"{result} has a flaw, so nothing was filed. Mend it first.")
    displaced = next(iter(as_reported(Match.objects.filter(external_id=match_id))), None)
    _store(result, match_id, touched)
    if displaced:
        result_behind(displaced)
        _hold_scoreboards_under(match_id, Hold.CONFLICT)
    result.displaced = displaced.to_json() if displaced else None
    _count(result, match_id, status)


def file_or_hold(
    result: ReceivedResult, target: str | Hold, touched: Touched, status: Status | None = None
) -> bool:
    """Holds a result where `file_under` would refuse it. Returns whether it was filed."""
    if doubt := doubt_about(result):
        target = doubt.hold
    if not isinstance(target, Hold):
        try:
            file_under(result, target, touched, status)
        except BeingImported:
            raise
        except SamePersonTwice:
            target = Hold.MERGED
        except Refusal:
            target = Hold.CORRECTED
        else:
            return True
    hold(result, target)
    return False


def take_out(result: ReceivedResult, touched: Touched, why: Hold) -> None:
    """Holds a result that counts, with its copies. Its match goes back to what it was before the filing."""
    match_id, earlier = result.filed_under, result.displaced
    _hold_scoreboards_under(match_id, why)
    result.refresh_from_db()
    result.displaced = None
    hold(result, why)

    if earlier and _reinstate(result_behind(MatchReport.from_json(earlier)), match_id, touched):
        return
    rosters = ReceivedResult.objects.filter(filed_under=match_id, status__in=COUNTING)
    if roster := rosters.order_by("pk").last():
        with suppress(SamePersonTwice):
            _store(roster, match_id, touched)
            return
    remove_match(Match.objects.get(external_id=match_id), touched)


def result_behind(stored: MatchReport) -> ReceivedResult:
    """The result that a match was made from. A match from a file is given one, so that it is never lost."""
    copies = list(ReceivedResult.objects.filter(fingerprint=stored.fingerprint()).order_by("pk"))
    counting = [copy for copy in copies if copy.filed_under == stored.match_id and copy.status in COUNTING]
    replaced = [copy for copy in copies if copy.counted_as and not copy.filed_under]
    namesakes = [copy for copy in copies if copy.claimed_id == stored.match_id]
    if found := counting or replaced or namesakes:
        return found[0]
    result = ReceivedResult.of(stored)
    move(result, Status.ACCEPTED, under=stored.match_id)
    return result


def copies_in_matches(result: ReceivedResult) -> QuerySet[Match]:
    return Match.objects.filter(played_at=result.played_at, fingerprint=result.fingerprint)


def mark_held_copies_as_duplicates() -> None:
    """An import can store a game that is also waiting in the inbox, so call this after one."""
    for result in ReceivedResult.objects.filter(status=Status.HELD).exclude(hold=Hold.REPEAT):
        if match := copies_in_matches(result).first():
            move(result, Status.DUPLICATE, under=match.external_id)


def why_held(result: ReceivedResult) -> str:
    if result.status == Status.PENDING:
        return "It is stored, and will be filed within a few minutes."
    if result.flaws:
        return f"{Hold.FLAWED.label}. {'; '.join(result.flaws)}."
    doubt = doubt_about(result)
    return f"{result.get_hold_display()}. {doubt.explanation if doubt else ''}".strip()


def _store(result: ReceivedResult, match_id: str, touched: Touched) -> None:
    put_matches(with_lobby_parties([result.report._replace(match_id=match_id)]), touched)


def _count(result: ReceivedResult, match_id: str, status: Status | None) -> None:
    result.counted_as = ""
    usual = Status.ACCEPTED if match_id == result.claimed_id else Status.REFILED
    move(result, status or usual, under=match_id)
    # The same game, held under a wrong id, would count twice if it were filed as well.
    for copy in ReceivedResult.objects.filter(fingerprint=result.fingerprint, status=Status.HELD):
        if copy.hold != Hold.REPEAT or copy.claimed_id == match_id:
            move(copy, Status.DUPLICATE, under=match_id)
    follow_game(result.fingerprint, match_id)


def _reinstate(replaced: ReceivedResult, match_id: str, touched: Touched) -> bool:
    """Makes a replaced result count again, even if it has been discarded since.

    False if it has been mended, or its game is stored elsewhere.
    """
    is_free = replaced.status in (Status.HELD, Status.DISCARDED) and not copies_in_matches(replaced).exists()
    if not (is_free and replaced.report.has_result):
        return False
    try:
        _store(replaced, match_id, touched)
    except SamePersonTwice:
        return False
    hold(replaced, Hold.CONFLICT)
    status = Status(replaced.counted_as) if replaced.counted_as else None
    replaced.by_hand = status == Status.FILED
    _count(replaced, match_id, status)
    return True


def _hold_scoreboards_under(match_id: str, why: Hold) -> None:
    """A roster stays where it is, for the match to fall back on."""
    for result in ReceivedResult.objects.filter(filed_under=match_id):
        if result.report.has_result:
            result.counted_as = result.status if why == Hold.CONFLICT and result.status in COUNTING else ""
            result.by_hand = why == Hold.UNDONE
            hold(result, why)
