"""Looks again at the results that were held because of something that has now been undone."""

from collections.abc import Collection, Iterable

from django.db.models import Q

from elefrac_admin.wording import named_in_notes
from matchmaking.core.filing import Hold
from matchmaking.models import ReceivedResult
from matchmaking.results.intake import place_and_file
from matchmaking.results.kills import take_kills_of
from matchmaking.results.states import Status
from ratings.ledger.changes import Touched

# The cause of these lies in the match whose id the result came under.
_BY_ITS_MATCH = (Hold.CONFLICT, Hold.CORRECTED, Hold.NO_FIT)


def file_what_was_held(
    touched: Touched, *, under: Collection[str] = (), because: Collection[Hold] = ()
) -> list[ReceivedResult]:
    """Places them as if they had just come, and returns those that are filed. Hold `ratings_lock`.

    It takes the results held `under` these match ids, and any that is held `because` of these causes.
    What an admin has set aside or replaced stays where it is.
    """
    held = ReceivedResult.objects.filter(status=Status.HELD, by_hand=False, replaced_by=None)
    chosen = Q(hold__in=_BY_ITS_MATCH, claimed_id__among=under) | Q(hold__in=because)
    filed = []
    for result in held.filter(chosen).order_by("pk"):
        result.refresh_from_db()  # Filing one result can settle another.
        if result.status == Status.HELD:
            place_and_file(result, touched)
            take_kills_of(result, touched)
        if result.filed_under:
            filed.append(result)
    return filed


def about_filed(filed: Iterable[ReceivedResult]) -> list[str]:
    told = [f"{result} ({result.filed_under})" for result in filed]
    return named_in_notes({"These results were held because of it, and will count": told})
