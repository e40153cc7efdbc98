from typing import Any

import django_tables2 as tables

from elefrac_admin.web.tables import PROSE, Table, TimeColumn


def _page_of(value: Any) -> str | None:
    return value.get_absolute_url() if hasattr(value, "get_absolute_url") else None


class AuditTable(Table):
    at = TimeColumn("When")
    who = tables.Column(orderable=False)
    action = tables.Column()
    subject = tables.Column(linkify=_page_of, orderable=False, exclude_from_export=True)
    subject_type = tables.Column(visible=False)
    subject_id = tables.Column(visible=False)
    detail = tables.Column("Detail or reason", orderable=False, attrs=PROSE)

    class Meta(Table.Meta):
        order_by = "-at"
