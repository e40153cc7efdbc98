import django_tables2 as tables
from django.urls import reverse

from elefrac_admin.web.tables import Table, TimeColumn


class AccountTable(Table):
    username = tables.Column(linkify=lambda record: reverse("staff:account", args=[record.pk]))
    role = tables.Column(accessor="role__label", orderable=False)
    time_zone = tables.Column()
    last_login = TimeColumn(default="Never")

    class Meta(Table.Meta):
        order_by = "username"
