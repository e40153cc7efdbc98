from collections.abc import Iterable, Sequence
from typing import Any

import django_tables2 as tables
from django.template.loader import render_to_string
from django.utils.html import format_html, format_html_join

from elefrac_admin.web import formats
from elefrac_admin.web.tables import NOT_ON_PHONES, PROSE, WRAPPING, CountColumn, Table, TimeColumn
from matchmaking.models import Case, Lead
from matchmaking.tables.matches import MatchTable
from ratings.models import Correction, Match, Participant, Player
from ratings.tables.players import found_as


class CaseTable(Table):
    id = tables.Column("Case", linkify=True)
    category = tables.Column()
    status = tables.Column()
    about = tables.Column(orderable=False, empty_values=(), attrs=PROSE)
    complaints = CountColumn()
    owner = tables.Column(default="Nobody", order_by="owner__username")
    opened_at = TimeColumn("Opened")

    class Meta(Table.Meta):
        order_by = "opened_at"

    def render_id(self, record: Case) -> str:
        return str(record)

    def render_category(self, record: Case) -> str:
        return record.categories

    def render_status(self, record: Case) -> str:
        return formats.badge(record.get_status_display(), "warn" if record.status == Case.Status.OPEN else "")

    def render_about(self, record: Case) -> str:
        return f"Match {record.match_id}" if record.match_id else ", ".join(map(str, record.players.all()))

    def render_owner(self, record: Case) -> str:
        if any(player.person.staff_account_id == record.owner_id for player in record.players.all()):
            return format_html("{} {}", record.owner, formats.badge("involved", "bad"))
        return str(record.owner)


class FoundMatchTable(MatchTable):
    """Half a name can fit several players, so each row says whose match it is."""

    found = tables.Column("Player", empty_values=(), attrs=WRAPPING)
    case = tables.Column("", accessor="pk")

    class Meta(MatchTable.Meta):
        order_by = ""
        orderable = False
        exclude = ["match_id", "win_chance", "winner"]
        sequence = ["case", "found", "..."]

    def __init__(self, matches: Sequence[Match], sought: Iterable[Player]) -> None:
        super().__init__(matches)
        self.sought = {player.pk for player in sought}

    def render_found(self, record: Match) -> str:
        sought = self.request.GET.get("name", "").strip()
        outcomes = (
            (line.player, found_as(line.player, sought), formats.badge(line.result) if line.result else "")
            for line in self._lines(record)
            if line.player
        )
        return format_html_join("", "<div><b>{}</b>{} {}</div>", outcomes)

    def render_case(self, record: Match) -> str:
        lines = self._lines(record)
        context = {"match": record, "complainant": lines[0].player_id if len(lines) == 1 else None}
        return render_to_string("cases/open_button.html", context, self.request)

    def _lines(self, match: Match) -> list[Participant]:
        return [line for line in match.participants.all() if line.player_id in self.sought]


class LeadTable(Table):
    kind = tables.Column("Lead")
    evidence = tables.Column(orderable=False, attrs=PROSE)
    sample = CountColumn("Matches", hint="How many matches the evidence rests on.")
    strength = tables.Column(visible=False)
    state = tables.Column("", orderable=False)

    class Meta(Table.Meta):
        order_by = "-strength"

    def render_kind(self, record: Lead) -> str:
        return render_to_string("cases/lead_subject.html", {"lead": record})

    def render_evidence(self, record: Lead) -> str:
        return render_to_string("cases/lead_evidence.html", {"lead": record})

    def render_state(self, record: Lead) -> str:
        return render_to_string("cases/lead_actions.html", {"lead": record}, self.request)


class CorrectionTable(Table):
    kind = tables.Column("Correction", linkify=True)
    about = tables.Column(orderable=False, empty_values=())
    state = tables.Column("Status")
    reason = tables.Column(orderable=False, attrs=PROSE)
    proposed_by = tables.Column(default="Command line", orderable=False, attrs=NOT_ON_PHONES)
    proposed_at = TimeColumn("Proposed")

    class Meta(Table.Meta):
        order_by = "-proposed_at"

    def render_about(self, record: Correction) -> Any:
        return record.player or record.match_id or record.match_import or "Many players"

    def render_state(self, record: Correction) -> str:
        return render_to_string("corrections/state.html", {"correction": record})
