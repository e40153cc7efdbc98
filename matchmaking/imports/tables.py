import django_tables2 as tables
from django.template.loader import render_to_string

from elefrac_admin.web.tables import NOT_ON_PHONES, PROSE, CountColumn, Table, TimeColumn
from ratings.models import MatchImport


class ImportTable(Table):
    id = tables.Column("Import", attrs=PROSE)
    matches = CountColumn()
    started_at = TimeColumn("When")
    who = tables.Column("By", accessor="job__who", orderable=False, attrs=NOT_ON_PHONES)
    state = tables.Column("", orderable=False)

    class Meta(Table.Meta):
        order_by = "-id"

    def render_id(self, record: MatchImport) -> str:
        return render_to_string("imports/subject.html", {"import": record})

    def render_state(self, record: MatchImport) -> str:
        withdrawal = record.withdrawals.filter(state__in=["proposed", "applied"]).order_by("state").first()
        return render_to_string(
            "imports/state.html", {"import": record, "withdrawal": withdrawal}, self.request
        )
