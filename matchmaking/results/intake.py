"""Takes a result from a game server: first it is stored, and only then filed and rated."""

import logging
from datetime import datetime, timedelta
from typing import NamedTuple

from django.utils import timezone

from elefrac_admin.clock import the_last
from elefrac_admin.staff.models import User
from matchmaking.core.filing import (
    CLOCK_SLACK,
    DOUBTS,
    LONGEST_MATCH,
    Fit,
    Hold,
    Roster,
    Waiting,
    compare,
    place,
)
from matchmaking.models import ApiKey, Lobby, ReceivedResult
from matchmaking.results.doubts import about_a_side_that_left, clock_error, doubt_about
from matchmaking.results.erased_names import SentResult, without_erased
from matchmaking.results.filing import copies_in_matches, file_as_copy, file_or_hold, why_held
from matchmaking.results.kills import take_kills_of
from matchmaking.results.reading import Reading
from matchmaking.results.resending import details_that_differ, store_once
from matchmaking.results.rosters import games_started_here, rosters_of, waiting_rosters
from matchmaking.results.states import Status
from matchmaking.servers.request_fields import Remark
from matchmaking.sources.working_out import agreeing_with_stored
from ratings.kills.reports import receive_kills
from ratings.ledger.changes import Touched
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_if_latest
from ratings.matches.staging import BeingImported
from ratings.models import Match

logger = logging.getLogger(__name__)

ABANDONED_AFTER = timedelta(seconds=30)
REMARKS_KEPT = 20


class Receipt(NamedTuple):
    """The id that a result is filed under, and what became of it this time."""

    match_id: str
    status: Status
    reason: str
    warnings: list[str]


def receive_result(
    server: ApiKey | None, reading: Reading, body: str, entered_by: User | None = None
) -> Receipt:
    report, now = reading.report, timezone.now()
    if not reading.flaws and (error := clock_error(report.match_id, report.played_at, now)):
        reading.warnings.insert(0, Remark("played_at", f"it is {error}, so check the server's clock"))
    if not reading.flaws and (sentence := about_a_side_that_left(report)):
        reading.warnings.append(Remark("left", sentence))
    sent = result_from(server, reading, body, now, entered_by)
    stored = store_once(sent)
    result = stored.latest_version
    status = _file_if_pending(result)
    if status == Status.DUPLICATE and result == stored and sent.report.has_details:
        differing = details_that_differ(sent.report, result.filed_under)
        reading.warnings += [
            Remark(name, "it differs from the stored one, which stays") for name in differing
        ]
    # If this fails, so does the request, and its retry brings the kills again.
    if reading.kills and result == stored and _takes_kills_now(result):
        receive_kills(result.report, result.filed_under, reading.kills)
    reason = why_held(result) if status == Status.HELD else ""
    is_elsewhere = result.filed_under not in ("", stored.claimed_id)
    return Receipt(
        result.filed_under if is_elsewhere else report.match_id, status, reason, _in_words(reading.warnings)
    )


def result_from(
    server: ApiKey | None, reading: Reading, body: str, received_at: datetime, entered_by: User | None = None
) -> ReceivedResult:
    """Returns it unsaved, and without the names of anyone who was erased."""
    sent = SentResult(reading.report, body, _in_words(reading.flaws), _in_words(reading.warnings))
    report, body, flaws, warnings = without_erased(sent, reading.mentioned)
    result = ReceivedResult.of(
        report,
        server=server,
        entered_by=entered_by,
        body=body,
        received_at=received_at,
        is_winner_only=reading.is_winner_only,
        flaws=flaws,
        warnings=warnings,
    )
    if flaws:
        result.status, result.hold = Status.HELD, Hold.FLAWED
        if any(flaw.field == "mode" for flaw in reading.flaws):
            result.mode = ""
    return result


def file_abandoned_results() -> None:
    """Files the results whose request ended between storing and filing."""
    pending = ReceivedResult.objects.filter(status=Status.PENDING)
    left = pending.exclude(received_at__range=the_last(ABANDONED_AFTER))
    for result in left.order_by("pk"):
        try:
            _file(result, with_stored_kills=True)
        except BeingImported:
            continue
        except Exception:
            logger.exception("%s still cannot be filed", result)


def place_and_file(result: ReceivedResult, touched: Touched) -> None:
    """Call it for a pending or held result, under `ratings_lock`."""
    report = result.report
    own = rosters_of([report.match_id]).get(report.match_id)
    fit = Fit.EXACT if own is None else compare(report, own).fit
    if own and (twin := _already_stored(result, own, fit)):
        file_as_copy(result, twin, touched)
        return
    if result.server_id and (games := games_started_here(report)) and (own is None or games[0].has_result):
        _file_in_one_of(result, games if own is None else [], touched)
        return
    window = (report.played_at - LONGEST_MATCH, report.played_at + CLOCK_SLACK)
    target = place(report, own, Waiting([] if fit == Fit.EXACT else waiting_rosters(window)))
    if target == Hold.CONFLICT and not doubt_about(result):
        match = Match.objects.get(external_id=report.match_id)
        if agreeing_with_stored({match: result}):
            file_as_copy(result, match, touched)
            return
    file_or_hold(result, target, touched, Status.FILED if result.by_hand else None)


def _file_in_one_of(result: ReceivedResult, games: list[Roster], touched: Touched) -> None:
    """Its server knew the game by an id of its own, and it must not count under both."""
    if len(games) != 1:
        file_or_hold(result, Hold.AMBIGUOUS, touched)
    elif not games[0].has_result:
        file_or_hold(result, games[0].match_id, touched)
    elif not doubt_about(result) and agreeing_with_stored(
        {(match := Match.objects.get(external_id=games[0].match_id)): result}
    ):
        file_as_copy(result, match, touched)
    else:
        file_or_hold(result, Hold.AMBIGUOUS, touched)


def _in_words(remarks: list[Remark]) -> list[str]:
    more = [f"… and {len(remarks) - REMARKS_KEPT:,} more"] if len(remarks) > REMARKS_KEPT else []
    return [*map(str, remarks[:REMARKS_KEPT]), *more]


def _takes_kills_now(result: ReceivedResult) -> bool:
    """A doubtful result's kills wait in its body, so that they open no account and join no other match."""
    return bool(result.filed_under) or (result.status == Status.HELD and result.hold not in DOUBTS)


def _file_if_pending(result: ReceivedResult) -> Status:
    filed_now = False
    if result.status == Status.PENDING:
        try:
            filed_now = _file(result)
        except Exception as error:
            # It is stored, so the sender can stop: the sweep files it.
            if not isinstance(error, BeingImported):
                logger.exception("%s is stored, but could not be filed", result)
            result.status, result.hold, result.filed_under = Status.PENDING, "", ""
            return Status.HELD
    return Status(result.status) if filed_now or result.status == Status.HELD else Status.DUPLICATE


def _file(result: ReceivedResult, *, with_stored_kills: bool = False) -> bool:
    """Returns false if another request got there first."""
    with ratings_lock():
        result.refresh_from_db(fields=["status", "hold", "filed_under"])
        if result.status != Status.PENDING:
            return False
        touched = Touched()
        place_and_file(result, touched)
        if with_stored_kills:
            take_kills_of(result, touched)
        rate_if_latest(touched, "A result came late")
    return True


def _already_stored(result: ReceivedResult, own: Roster, fit: Fit) -> Match | None:
    """Finds a match of which this report tells nothing new."""
    if own.has_result and not result.report.has_result and fit != Fit.NONE:
        return Match.objects.get(external_id=result.claimed_id)
    twins = {match.external_id: match for match in copies_in_matches(result).order_by("pk")}
    if result.claimed_id in twins:
        return twins[result.claimed_id]
    # Where two lobbies each got this report, one of them has lost its own, and staff must hear of it.
    strays = [
        match
        for match_id, match in twins.items()
        if fit != Fit.EXACT or not Lobby.objects.filter(external_id=match_id).exists()
    ]
    return strays[0] if strays else None
