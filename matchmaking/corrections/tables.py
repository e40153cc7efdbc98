from typing import Any

import django_filters as filters
import django_tables2 as tables
from django.db.models import QuerySet
from django.template.loader import render_to_string

from elefrac_admin.web.tables import NOT_ON_PHONES, PROSE, Table, TimeColumn
from ratings.models import Correction
from ratings.models.corrections import CorrectionQuerySet


class CorrectionFilter(filters.FilterSet):
    state = filters.ChoiceFilter(label="Status", choices=Correction.State.choices, method="in_state")
    kind = filters.ChoiceFilter(label="Kind", choices=Correction.Kind.choices)

    def in_state(self, corrections: CorrectionQuerySet, name: str, state: str) -> QuerySet[Correction]:
        """An undo that was asked for is a proposal too."""
        if state == Correction.State.PROPOSED:
            return corrections.waiting()
        return corrections.filter(state=state)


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
