import django_tables2 as tables
from django.urls import reverse

from elefrac_admin.web import markup
from elefrac_admin.web.tables import NOT_ON_PHONES, Table, TimeColumn


class AccountTable(Table):
    username = tables.Column(linkify=lambda record: reverse("staff:account", args=[record.pk]))
    role = tables.Column(accessor="role__label", orderable=False)
    has_two_factor = tables.Column("Two-factor")
    time_zone = tables.Column(attrs=NOT_ON_PHONES)
    last_login = TimeColumn(default="Never", attrs=NOT_ON_PHONES)

    class Meta(Table.Meta):
        order_by = "username"

    def render_has_two_factor(self, value: bool) -> str:
        return markup.badge("On", "good") if value else markup.badge("Off")
