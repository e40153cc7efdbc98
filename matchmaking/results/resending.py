"""A result that comes again is known by its fingerprint. It may still bring something new."""

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from more_itertools import first

from elefrac_admin.db.prepared import prepared
from matchmaking.core.differences import contradicted_details
from matchmaking.core.filing import Hold
from matchmaking.core.sources import in_terms_of, is_the_same_call
from matchmaking.models import MatchSource, ReceivedResult
from matchmaking.results.filing import add_arrival
from matchmaking.results.states import Status
from matchmaking.sources.reading import sources_in
from matchmaking.sources.working_out import as_its_sources_have_it
from ratings.core.reports import MatchReport
from ratings.ledger.changes import Touched
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_if_latest
from ratings.models import Match
from ratings.players.identities import kept_ids

# What a result takes from its first sender other than a file.
_OF_ITS_SENDER = ("server", "entered_by", "received_at", "body", "record", "warnings", "is_winner_only")


def store_once(sent: ReceivedResult) -> ReceivedResult:
    """Saves a new result and returns it, or returns the earlier one that it repeats."""
    earlier = first(_stored_as(sent.claimed_id, sent.fingerprint), None) or _earlier_call(sent)
    if earlier is None:
        try:
            with transaction.atomic():
                sent.save()
            return sent
        except IntegrityError:
            (earlier,) = _stored_as(sent.claimed_id, sent.fingerprint)
    if earlier.entered_by_id and sent.server_id:
        _note_confirmation(earlier, sent)
    if earlier.imported_by_id:
        _take_over(earlier, sent)
    elif sent.report.has_details and not sent.flaws:
        _keep_new_details(earlier, sent.report)
    return earlier


def details_that_differ(sent: MatchReport, match_id: str) -> list[str]:
    """Names the scores, map or duration for which an earlier source has given another value."""
    match = Match.objects.filter(external_id=match_id).first()
    reported = as_its_sources_have_it(match) if match else None
    return contradicted_details(reported, in_terms_of(reported, sent, kept_ids())) if reported else []


@prepared
def _stored_as(claimed_id: str, fingerprint: str) -> QuerySet[ReceivedResult]:
    return ReceivedResult.with_hidden.filter(claimed_id=claimed_id, fingerprint=fingerprint)


def _earlier_call(sent: ReceivedResult) -> ReceivedResult | None:
    """A lobby's scoreboard is made from its players' present ids, which a merge or an erasure changes."""
    if not sent.is_winner_only:
        return None
    calls = ReceivedResult.objects.filter(
        claimed_id=sent.claimed_id, played_at=sent.played_at, is_winner_only=True
    ).order_by("pk")
    return next((call for call in calls if is_the_same_call(call.report, sent.report, kept_ids())), None)


def _note_confirmation(entered: ReceivedResult, sent: ReceivedResult) -> None:
    """A server says what was entered by hand, so whoever entered it can no longer take it back."""
    with ratings_lock():
        entered.refresh_from_db()
        entered.server = entered.server or sent.server
        if entered.hold == Hold.TAKEN_BACK:  # They have just done so, and the server's word counts.
            entered.status, entered.hold, entered.counted_as = Status.PENDING, "", ""
        entered.save()


def _take_over(imported: ReceivedResult, sent: ReceivedResult) -> None:
    """So far only a file has given this result. Now it stays, even if that import is undone."""
    with ratings_lock():
        imported.refresh_from_db()
        if imported.imported_by_id is None:
            return
        if imported.is_hidden:
            imported.sources.update(match=None)
            imported.status, imported.hold, imported.filed_under = Status.PENDING, "", ""
            imported.by_hand, imported.replaced_by, imported.mended_as = False, None, None
        for name in _OF_ITS_SENDER:
            setattr(imported, name, getattr(sent, name))
        imported.imported_by = None
        imported.save()
        _add(imported, sent.report)


def _keep_new_details(earlier: ReceivedResult, sent: MatchReport) -> None:
    with ratings_lock():
        earlier.refresh_from_db()
        kept, said = kept_ids(), earlier.report.without_details()
        for source in sources_in(earlier):
            if source.match_import is None:
                said = said.with_details_from(in_terms_of(said, source.report, kept))
        resent = in_terms_of(earlier.report, sent, kept)._replace(pinned_fingerprint=earlier.fingerprint)
        if said.with_details_from(resent) != said:
            _add(earlier, resent)


def _add(result: ReceivedResult, report: MatchReport) -> None:
    touched = Touched()
    add_arrival(result, MatchSource(record=report.to_json()), touched)
    rate_if_latest(touched, "Scores came late")
