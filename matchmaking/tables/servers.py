import django_tables2 as tables

from elefrac_admin.web.tables import NOT_ON_PHONES, Table, TimeColumn


class ApiKeyTable(Table):
    name = tables.Column("Server")
    last_characters = tables.Column("Key ends in", orderable=False)
    created_at = TimeColumn("Created", attrs=NOT_ON_PHONES)
    last_used_at = TimeColumn("Last used", default="Never")
    revoked_at = tables.TemplateColumn(template_name="servers/revoke.html", verbose_name="Status")

    class Meta(Table.Meta):
        order_by = "name"
