from typing import Any

import django_tables2 as tables
from django.utils.html import format_html

from elefrac_admin.web import formats
from elefrac_admin.web.tables import NOT_ON_PHONES, Table, TimeColumn
from matchmaking.models import ReceivedResult
from matchmaking.services.servers.delivery import LOBBY_STATES
from ratings.tables.players import ModeColumn

Status = ReceivedResult.Status
_TONES: dict[str, str] = {
    Status.ACCEPTED: "good",
    Status.REFILED: "accent",
    Status.FILED: "accent",
    Status.HELD: "warn",
}


def status_badge(result: ReceivedResult) -> str:
    return formats.badge(result.get_status_display(), _TONES.get(result.status, ""))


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
    status = tables.Column()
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
        return formats.badge(LOBBY_STATES[value], {"reported": "good", "missing": "warn"}.get(value, ""))
