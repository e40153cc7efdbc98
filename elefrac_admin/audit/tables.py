from typing import Any

import django_tables2 as tables

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.audit.services import attach_subjects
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
    subject_name = tables.Column(accessor="subject", visible=False, orderable=False)

    class Meta(Table.Meta):
        order_by = "-at"

    def complete(self, records: list[AuditEntry]) -> None:
        attach_subjects(records)

    def value_subject_name(self, record: AuditEntry) -> str:
        return str(record.subject or "")
