"""Takes a result from a game server: first it is stored, and only then filed and rated."""

import logging
from collections.abc import Sequence
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.utils import timezone

from matchmaking.core.filing import CLOCK_SLACK, LONGEST_MATCH, Fit, Roster, Waiting, compare, place
from matchmaking.core.redaction import Redactor
from matchmaking.models import ApiKey, Lobby, ReceivedResult
from matchmaking.services.results.filing import Status, conclude, file_or_hold
from matchmaking.services.results.rosters import rosters_of, waiting_rosters
from ratings.core.reports import KillReport, MatchReport
from ratings.models import Match
from ratings.services.catching_up import take_in
from ratings.services.generations import ratings_lock
from ratings.services.identities import stand_ins_for, without_identities
from ratings.services.kills.reports import receive_kills
from ratings.services.rerating import Touched

logger = logging.getLogger(__name__)

ABANDONED_AFTER = timedelta(seconds=30)


def receive_result(
    server: ApiKey | None, report: MatchReport, body: str, kills: Sequence[KillReport] = ()
) -> tuple[str, Status]:
    """The id that it is filed under, and what became of it this time."""
    in_kills = {player_id for kill in kills for player_id in (kill.killer_id, kill.victim_id) if player_id}
    if stand_ins := stand_ins_for([report], in_kills):
        names = [
            line.player_name for line in report.humans if line.player_id in stand_ins and line.player_name
        ]
        report, body = without_identities(report, stand_ins), Redactor(stand_ins, names).json_text(body)
    result = _store(ReceivedResult.of(report, server=server, body=body))
    status = _file_if_pending(result)
    if kills:  # if this fails, so does the request, and its retry brings the kills again
        receive_kills(report, result.filed_under, kills)
    return result.filed_under or report.match_id, status


def _file_if_pending(result: ReceivedResult) -> Status:
    filed_now = False
    if result.status == Status.PENDING:
        try:
            filed_now = _file(result)
        except Exception:
            # It is stored, so the sender can stop: the sweep files it.
            logger.exception("%s is stored, but could not be filed", result)
            result.filed_under = ""
            return Status.HELD
    return Status(result.status) if filed_now or result.status == Status.HELD else Status.DUPLICATE


def file_abandoned_results() -> None:
    """Those whose request ended between storing and filing."""
    left = ReceivedResult.objects.filter(
        status=Status.PENDING, received_at__lt=timezone.now() - ABANDONED_AFTER
    )
    for result in left.order_by("pk"):
        try:
            _file(result)
        except Exception:
            logger.exception("%s still cannot be filed", result)


def _store(result: ReceivedResult) -> ReceivedResult:
    """Returns the earlier row, if this is a retry."""
    same = ReceivedResult.objects.filter(claimed_id=result.claimed_id, fingerprint=result.fingerprint)
    if earlier := same.first():
        return earlier
    try:
        with transaction.atomic():
            result.save()
    except IntegrityError:
        return same.get()
    return result


def _file(result: ReceivedResult) -> bool:
    """False if another request got there first."""
    with ratings_lock():
        result.refresh_from_db(fields=["status", "filed_under"])
        if result.status != Status.PENDING:
            return False
        report = result.report
        own = rosters_of([report.match_id]).get(report.match_id)
        fit = Fit.EXACT if own is None else compare(report, own).fit
        if own and (twin := _already_stored(result, own, fit)):
            conclude(result, Status.DUPLICATE, twin)
            return True

        window = (report.played_at - LONGEST_MATCH, report.played_at + CLOCK_SLACK)
        target = place(report, own, Waiting([] if fit == Fit.EXACT else waiting_rosters(window)))
        touched = Touched()
        file_or_hold(result, target, touched)
        take_in(touched, "A result came late")
    return True


def _already_stored(result: ReceivedResult, own: Roster, fit: Fit) -> str | None:
    """The id of a match that makes this report needless."""
    if own.has_result and not result.report.has_result and fit != Fit.NONE:
        return result.claimed_id
    twins = Match.objects.filter(played_at=result.played_at, fingerprint=result.fingerprint)
    ids = list(twins.values_list("external_id", flat=True))
    if result.claimed_id in ids:
        return result.claimed_id
    # Where two lobbies each got this report, they are taken at their word.
    strays = [
        match_id
        for match_id in ids
        if fit != Fit.EXACT or not Lobby.objects.filter(external_id=match_id).exists()
    ]
    return strays[0] if strays else None
