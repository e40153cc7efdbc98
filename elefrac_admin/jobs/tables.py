import django_tables2 as tables

from elefrac_admin.web.tables import PROSE, NumberColumn, Table, TimeColumn


class JobTable(Table):
    title = tables.Column("Job", linkify=True, order_by="kind")
    status = tables.TemplateColumn(template_name="jobs/status.html")
    created_at = TimeColumn("Started")
    who = tables.Column(orderable=False)
    seconds = NumberColumn(places=1, orderable=False)
    outcome = tables.Column(orderable=False, attrs=PROSE)

    class Meta(Table.Meta):
        order_by = "-created_at"
