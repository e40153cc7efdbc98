import django_tables2 as tables
from django.template.loader import render_to_string

from elefrac_admin.web.tables import NOT_ON_PHONES, WRAPPING, Table, TimeColumn
from matchmaking.models import ApiKey


class ApiKeyTable(Table):
    name = tables.Column("Server", attrs=WRAPPING)
    powers = tables.Column(orderable=False, empty_values=(), attrs=WRAPPING)
    last_characters = tables.Column("Key ends in", orderable=False, attrs=NOT_ON_PHONES)
    created_at = TimeColumn("Created", attrs=NOT_ON_PHONES)
    last_used_at = TimeColumn("Last used", default="Never")
    revoked_at = tables.Column("Status", empty_values=(), attrs=WRAPPING)

    class Meta(Table.Meta):
        order_by = "name"

    def render_powers(self, record: ApiKey) -> str:
        return render_to_string("servers/powers.html", {"record": record}, self.request)

    def render_revoked_at(self, record: ApiKey) -> str:
        return render_to_string("servers/revoke.html", {"record": record}, self.request)
