"""Whether results are reaching us, and the warnings when they are not."""

from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from django.db.models import Case, Exists, Max, OuterRef, Q, QuerySet, Value, When
from django.db.models.lookups import Exact
from django.urls import reverse
from django.utils import timezone

from matchmaking.core.filing import LONGEST_MATCH
from matchmaking.models import ApiKey, Lobby, ReceivedResult
from matchmaking.services.results.clocks import clock_error
from matchmaking.services.results.rosters import is_reported
from ratings.core.records import MODES_WITHOUT_SIDES
from ratings.models import Generation, MatchRating

QUIET_AFTER = timedelta(days=2)
RECENT, USUAL = timedelta(days=7), timedelta(days=35)
# One crashed game in a quiet week is no trend.
LEAST_MISSING, ALARMING_SHARE = 3, 0.10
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


class Alert(NamedTuple):
    """`event` stays the same for as long as it is the same piece of news."""

    event: str
    text: str
    url: str
    link_text: str = "See the lobbies."


def missing_lobbies() -> QuerySet[Lobby]:
    return in_state(Lobby.objects.all(), "missing")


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
    must_be_over = ~Q(mode__in=MODES_WITHOUT_SIDES) & Q(formed_at__lt=timezone.now() - LONGEST_MATCH)
    return {
        "cancelled": Q(cancelled=True),
        "written_off": Q(cancelled=False, written_off=True),
        "missing": is_expected & must_be_over,
        "waiting": is_expected & ~must_be_over,
    }


def held_results() -> QuerySet[ReceivedResult]:
    return ReceivedResult.objects.filter(status=ReceivedResult.Status.HELD)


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
        held=held_results().count(),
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


def current_alerts() -> list[Alert]:
    now, lobbies_page = timezone.now(), reverse("inbox:lobbies")
    alerts = []

    servers = ApiKey.objects.filter(revoked_at=None).order_by("name")
    last_heard = servers.values_list("name").annotate(heard=Max("last_used_at"))
    for name, heard in last_heard.filter(heard__lt=now - QUIET_AFTER):
        text = f"The server {name} has been quiet for {(now - heard).days} days."
        alerts.append(Alert(f"quiet {name} {heard.isoformat()}", text, lobbies_page))

    # Each server's latest result decides, so the warning ends when the clock is set right.
    results = ReceivedResult.objects.filter(received_at__gte=now - QUIET_AFTER, flaws=[], mended_from=None)
    for server in servers.filter(last_used_at__gte=now - QUIET_AFTER):
        latest = results.filter(server=server).order_by("-received_at").defer("body", "record").first()
        if latest is None:
            continue
        match_id, url = latest.filed_under or latest.claimed_id, latest.get_absolute_url()
        if error := clock_error(match_id, latest.played_at, latest.received_at):
            text = f"The clock of the server {server} seems to be off: its latest result is dated {error}."
            alerts.append(Alert(f"clock {server.pk} {now:%G-%V}", text, url, "See the result."))

    # These are the team lobbies whose match must be over by now, with or without a result.
    overdue = Lobby.objects.filter(_states_without_result()["missing"])
    recent, earlier = Q(formed_at__gte=now - RECENT), Q(formed_at__range=(now - USUAL, now - RECENT))
    missing, formed = missing_lobbies().filter(recent).count(), overdue.filter(recent).count()
    if missing >= LEAST_MISSING and missing >= ALARMING_SHARE * formed:
        share = missing / formed
        text = f"{missing:,} of the last week's {formed:,} team lobbies ({share:.0%}) have no result."
        if formed_before := overdue.filter(earlier).count():
            usual = missing_lobbies().filter(earlier).count() / formed_before
            text += f" In the four weeks before, it was {usual:.0%}."
        alerts.append(Alert(f"missing {now:%G-%V}", text, f"{lobbies_page}?state=missing"))
    return alerts


def _from(day: date | None, field: str) -> Q:
    return Q(**{f"{field}__gte": timezone.make_aware(datetime.combine(day, time.min))}) if day else Q()
