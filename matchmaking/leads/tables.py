import django_filters as filters
import django_tables2 as tables
from django.template.loader import render_to_string

from elefrac_admin.web.tables import PROSE, CountColumn, Table
from matchmaking.core.leads import LeadKind
from matchmaking.models import Lead


class LeadFilter(filters.FilterSet):
    """With no state asked for, the view lists the open ones."""

    state = filters.ChoiceFilter(label="Status", choices=Lead.State.choices[1:], empty_label="Open")
    kind = filters.ChoiceFilter(label="Kind", choices=[(kind.value, kind.label) for kind in LeadKind])


class LeadTable(Table):
    kind = tables.Column("Lead")
    evidence = tables.Column(orderable=False, attrs=PROSE)
    sample = CountColumn("Matches", hint="How many matches the evidence rests on.")
    strength = tables.Column(visible=False)
    state = tables.Column("", orderable=False)

    class Meta(Table.Meta):
        order_by = "-strength"

    def render_kind(self, record: Lead) -> str:
        return render_to_string("leads/subject.html", {"lead": record})

    def render_evidence(self, record: Lead) -> str:
        return render_to_string("leads/evidence.html", {"lead": record})

    def render_state(self, record: Lead) -> str:
        return render_to_string("leads/actions.html", {"lead": record}, self.request)
