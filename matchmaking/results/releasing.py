"""Looks again at results when an import or a correction has changed what they are compared with."""

from collections.abc import Collection, Iterable
from datetime import datetime

from django.db.models import Q, QuerySet

from elefrac_admin.wording import named_in_notes
from matchmaking.core.filing import Hold
from matchmaking.models import ReceivedResult
from matchmaking.results.doubts import stored_twin
from matchmaking.results.filing import take_game_out
from matchmaking.results.intake import place_and_file
from matchmaking.results.kills import take_kills_of
from matchmaking.results.states import Status
from ratings.ledger.changes import Touched
from ratings.models import Match

# The cause of these lies in the match whose id the result came under.
_BY_ITS_MATCH = (Hold.CONFLICT, Hold.CORRECTED, Hold.NO_FIT, Hold.SHARED_ID)


def file_what_was_held(
    touched: Touched, *, under: Collection[str] = (), because: Collection[Hold] = ()
) -> list[ReceivedResult]:
    """Places them as if they had just come, and returns those that are filed. Hold `ratings_lock`.

    It takes the results held `under` these match ids, and any that is held `because` of these causes.
    What an admin has set aside or replaced stays where it is.
    """
    held = ReceivedResult.objects.filter(status=Status.HELD, replaced_by=None)
    chosen = Q(hold__in=_BY_ITS_MATCH, claimed_id__among=under) | Q(hold__in=because)
    filed = []
    for result in held.filter(chosen).order_by("pk"):
        result.refresh_from_db()  # Filing one result can settle another.
        # Of several scoreboards that share an id, only recovery or an admin may choose one.
        if result.status == Status.HELD and not (result.hold == Hold.SHARED_ID and result.report.has_result):
            place_and_file(result, touched)
            take_kills_of(result, touched)
        if result.filed_under:
            filed.append(result)
    return filed


def hold_repeats_of(matches: QuerySet[Match], since: datetime, touched: Touched) -> list[ReceivedResult]:
    """Holds the results that repeat one of these matches under another id, and came while it was hidden."""
    filed_alone = ReceivedResult.objects.filter(status=Status.ACCEPTED, by_hand=False, received_at__gte=since)
    at_those_times = filed_alone.filter(played_at__in=matches.values("played_at"))
    held = []
    for result in at_those_times.exclude(filed_under__in=matches.values("external_id")).order_by("pk"):
        twin = stored_twin(result.report)
        if twin and matches.filter(external_id=twin).exists():
            match = Match.objects.get(external_id=result.filed_under)
            held.append(take_game_out(match, touched, Hold.REPEAT))
    return held


def about_filed(filed: Iterable[ReceivedResult]) -> list[str]:
    told = [f"{result} ({result.filed_under})" for result in filed]
    return named_in_notes({"These results were held because of it, and will count": told})
