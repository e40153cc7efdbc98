from django.db.models import QuerySet

from elefrac_admin.audit.filters import AuditFilter
from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.audit.tables import AuditTable
from elefrac_admin.web.lists import ListPage


class AuditLog(ListPage):
    template_name = "audit/log.html"
    table_class = AuditTable
    filterset_class = AuditFilter
    export_name = "audit-log"

    def rows(self) -> QuerySet[AuditEntry]:
        return AuditEntry.objects.select_related("user")
