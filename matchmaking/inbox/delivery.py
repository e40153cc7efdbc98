"""Whether results are reaching us, and the warnings when they are not."""

from datetime import date, datetime, time
from typing import NamedTuple

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Value, When
from django.db.models.lookups import Exact
from django.utils import timezone

from elefrac_admin.db.prepared import prepared_count
from matchmaking.core.filing import LONGEST_MATCH
from matchmaking.lobbies.game import is_reported
from matchmaking.models import Lobby, ReceivedResult
from ratings.core.records import MODES_WITHOUT_SIDES
from ratings.models import Generation, MatchRating

# Each has to be looked up among the matches, so a page has time for only the latest.
MOST_COUNTED = 2000

LOBBY_STATES = {
    "reported": "Reported",
    "waiting": "Not yet",
    "missing": "Missing",
    "written_off": "Written off",
    "cancelled": "Cancelled",
}


class Delivery(NamedTuple):
    lobbies: int
    received: int
    rated: int
    held: int
    missing: int
    # The first day counted, if there are too many to count them all. Held results are always all counted.
    since: date | None = None


def missing_lobbies() -> QuerySet[Lobby]:
    return in_state(Lobby.objects.all(), "missing")


def lobbies_due_a_result() -> QuerySet[Lobby]:
    """Gives the team lobbies whose match must be over by now, whether or not its result has come."""
    return Lobby.objects.filter(_states_without_result()["missing"])


def lobbies_with_state() -> QuerySet[Lobby]:
    """Gives each lobby a `state` from `LOBBY_STATES`."""
    conditions = {"reported": Q(is_reported())} | _states_without_result()
    cases = [When(condition, then=Value(state)) for state, condition in conditions.items()]
    return Lobby.objects.annotate(state=Case(*cases))


def in_state(lobbies: QuerySet[Lobby], state: str) -> QuerySet[Lobby]:
    """The database can plan for these conditions, as it cannot for a filter on `state`."""
    if state == "reported":
        return lobbies.filter(is_reported())
    return lobbies.filter(_states_without_result()[state], ~is_reported())


def _states_without_result() -> dict[str, Q]:
    is_expected = Q(cancelled=False, written_off=False)
    # Written as a bound, it would be the one that SQLite searches up to, in place of a filter's last day.
    is_old = ~Q(formed_at__gte=timezone.now() - LONGEST_MATCH)
    must_be_over = ~Q(mode__in=MODES_WITHOUT_SIDES) & is_old
    return {
        "cancelled": Q(cancelled=True),
        "written_off": Q(cancelled=False, written_off=True),
        "missing": is_expected & must_be_over,
        "waiting": is_expected & ~must_be_over,
    }


def held_results() -> QuerySet[ReceivedResult]:
    return ReceivedResult.objects.filter(status=ReceivedResult.Status.HELD)


count_held = prepared_count(held_results)


def is_rated() -> Exists:
    """Says whether a received result's match is rated."""
    return Exists(
        MatchRating.objects.filter(
            ~Q(Exact(OuterRef("status"), ReceivedResult.Status.DUPLICATE)),
            generation=Generation.live(),
            unrated="",
            match__external_id=OuterRef("filed_under"),
            match__fingerprint=OuterRef("fingerprint"),
        )
    )


def measure_delivery() -> Delivery:
    since = first_day_counted()
    formed, received = _from(since, "formed_at"), _from(since, "received_at")
    return Delivery(
        lobbies=Lobby.objects.filter(formed).count(),
        received=ReceivedResult.objects.filter(received).count(),
        rated=ReceivedResult.objects.filter(received, is_rated()).count(),
        held=count_held(),
        missing=count_missing(since),
        since=since,
    )


def count_missing(since: date | None) -> int:
    return missing_lobbies().filter(_from(since, "formed_at")).count()


def first_day_counted() -> date | None:
    formed = Lobby.objects.order_by("-formed_at").values_list("formed_at", flat=True)
    received = ReceivedResult.objects.order_by("-received_at").values_list("received_at", flat=True)
    edges = [times[MOST_COUNTED:].first() for times in (formed, received)]
    found = [edge for edge in edges if edge]
    return timezone.localdate(max(found)) if found else None


def _from(day: date | None, field: str) -> Q:
    return Q(**{f"{field}__gte": timezone.make_aware(datetime.combine(day, time.min))}) if day else Q()
