from collections.abc import Iterable, Sequence

import django_filters as filters
import django_tables2 as tables
from django import forms
from django.db.models import Q, QuerySet
from django.template.loader import render_to_string
from django.utils.html import format_html, format_html_join

from elefrac_admin.db.sorting import Caseless
from elefrac_admin.staff.models import User
from elefrac_admin.web import markup
from elefrac_admin.web.tables import PROSE, WRAPPING, CountColumn, Table, TimeColumn
from matchmaking.models import Case, Note
from matchmaking.reviews.tables import MatchTable
from ratings.models import Match, Participant, Player
from ratings.players.tables import found_as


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
        return markup.badge(record.get_status_display(), "warn" if record.status == Case.Status.OPEN else "")

    def render_about(self, record: Case) -> str:
        return f"Match {record.match_id}" if record.match_id else ", ".join(map(str, record.players.all()))

    def render_owner(self, record: Case) -> str:
        if any(player.person.staff_account_id == record.owner_id for player in record.players.all()):
            return format_html("{} {}", record.owner, markup.badge("involved", "bad"))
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
            (line.player, found_as(line.player, sought), markup.badge(line.result) if line.result else "")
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


ANY = "any"


class CaseFilter(filters.FilterSet):
    """With no status asked for, the view lists the open ones."""

    status = filters.ChoiceFilter(
        label="Status",
        choices=[*Case.Status.choices[1:], (ANY, "Any")],
        empty_label="Open",
        method="with_status",
    )
    category = filters.ChoiceFilter(label="Category", choices=Case.Category.choices, method="in_category")
    owner = filters.ModelChoiceFilter(
        label="Owner", queryset=User.objects.order_by(Caseless("username")), null_label="Nobody"
    )
    player = filters.ModelChoiceFilter(
        label="Player", queryset=Player.objects.all(), method="about", widget=forms.HiddenInput
    )

    def with_status(self, cases: QuerySet[Case], name: str, status: str) -> QuerySet[Case]:
        return cases if status == ANY else cases.filter(status=status)

    def in_category(self, cases: QuerySet[Case], name: str, category: str) -> QuerySet[Case]:
        return cases.filter(
            Q(category=category) | Q(pk__in=Note.objects.filter(category=category).values("case"))
        )

    def about(self, cases: QuerySet[Case], name: str, player: Player) -> QuerySet[Case]:
        return cases.filter(pk__in=Case.objects.filter(Q(players=player) | Q(players__merged_into=player)))
