from typing import Any

import django_filters as filters
import django_tables2 as tables
from django.db.models import QuerySet
from django.utils.html import format_html

from elefrac_admin.db.searching import with_id_like
from elefrac_admin.db.sorting import Caseless
from elefrac_admin.web import markup
from elefrac_admin.web.filters import DayFilter, YesNoFilter
from elefrac_admin.web.tables import NOT_ON_PHONES, Table, TimeColumn
from matchmaking.inbox.delivery import LOBBY_STATES, in_state, is_rated
from matchmaking.models import ApiKey, Lobby, ReceivedResult
from ratings.models import mode_choices
from ratings.modes.tables import ModeColumn

Status = ReceivedResult.Status
_TONES: dict[str, str] = {
    Status.ACCEPTED: "good",
    Status.REFILED: "accent",
    Status.FILED: "accent",
    Status.HELD: "warn",
}


def status_badge(result: ReceivedResult) -> str:
    return markup.badge(result.get_status_display(), _TONES.get(result.status, ""))


def _checkbox(record: Any) -> str:
    return format_html(
        '<input type="checkbox" name="chosen" value="{}" aria-label="Choose {}">', record.pk, record
    )


class _ChoosableTable(Table):
    choose = tables.Column(
        "",
        accessor="pk",
        orderable=False,
        exclude_from_export=True,
        attrs={"td": {"class": "snug choose"}, "th": {"class": "choose"}},
    )


class ResultTable(_ChoosableTable):
    received_at = TimeColumn("Received", linkify=True)
    status = tables.Column(order_by=("status", "received_at"))
    claimed_id = tables.Column("Sent under")
    filed_under = tables.Column()
    mode = ModeColumn()
    sender = tables.Column("From", orderable=False, attrs=NOT_ON_PHONES)

    class Meta(Table.Meta):
        order_by = "-received_at"

    def render_choose(self, record: ReceivedResult) -> str:
        return _checkbox(record) if record.can_be_undone else ""

    def render_status(self, record: ReceivedResult) -> str:
        return status_badge(record)


class LobbyTable(_ChoosableTable):
    formed_at = TimeColumn("Formed", linkify=True)
    state = tables.Column("Result", orderable=False)
    match_id = tables.Column("Match", "external_id")
    mode = ModeColumn()
    server = tables.Column(orderable=False, attrs=NOT_ON_PHONES)

    class Meta(Table.Meta):
        order_by = "-formed_at"

    def render_choose(self, record: Any) -> str:
        return "" if record.state in ("reported", "cancelled") else _checkbox(record)

    def render_state(self, value: str) -> str:
        return markup.badge(LOBBY_STATES[value], {"reported": "good", "missing": "warn"}.get(value, ""))


UNDOABLE = [status for status in ReceivedResult.Status if ReceivedResult(status=status).can_be_undone]


class ResultFilter(filters.FilterSet):
    q = filters.CharFilter(label="Match id", method="search")
    status = filters.ChoiceFilter(label="Status", choices=Status.choices, method="with_status")
    server = filters.ModelChoiceFilter(label="Server", queryset=ApiKey.objects.order_by(Caseless("name")))
    rated = YesNoFilter(label="Rated", method="rated_or_not")
    undoable = YesNoFilter(label="Can be undone", method="undoable_or_not")
    since = DayFilter("received_at", "gte", label="From")
    until = DayFilter("received_at", "lte", label="To")

    def search(self, results: QuerySet[ReceivedResult], name: str, text: str) -> QuerySet[ReceivedResult]:
        return with_id_like(results, text, "claimed_id", "filed_under")

    def with_status(
        self, results: QuerySet[ReceivedResult], name: str, status: str
    ) -> QuerySet[ReceivedResult]:
        if status == Status.ACCEPTED:  # SQLite would read them all through the index, expecting a few.
            return results.exclude(status__in=[other for other in Status if other != status])
        return results.filter(status=status)

    def rated_or_not(
        self, results: QuerySet[ReceivedResult], name: str, rated: bool
    ) -> QuerySet[ReceivedResult]:
        return results.filter(is_rated() if rated else ~is_rated())

    def undoable_or_not(
        self, results: QuerySet[ReceivedResult], name: str, undoable: bool
    ) -> QuerySet[ReceivedResult]:
        return (results.filter if undoable else results.exclude)(status__in=UNDOABLE)


class LobbyFilter(filters.FilterSet):
    q = filters.CharFilter(label="Match id", method="search")
    state = filters.ChoiceFilter(label="Result", choices=list(LOBBY_STATES.items()), method="with_state")
    server = filters.ModelChoiceFilter(label="Server", queryset=ApiKey.objects.order_by(Caseless("name")))
    mode = filters.ChoiceFilter(label="Mode", choices=mode_choices)
    since = DayFilter("formed_at", "gte", label="From")
    until = DayFilter("formed_at", "lte", label="To")

    def search(self, lobbies: QuerySet[Lobby], name: str, text: str) -> QuerySet[Lobby]:
        return with_id_like(lobbies, text, "external_id")

    def with_state(self, lobbies: QuerySet[Lobby], name: str, state: str) -> QuerySet[Lobby]:
        return in_state(lobbies, state)
