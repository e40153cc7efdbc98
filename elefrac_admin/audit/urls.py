from django.urls import path

from elefrac_admin.audit.views import AuditLog
from elefrac_admin.web.navigation import Link, Section

app_name = "audit"
urlpatterns = [path("audit/", AuditLog.as_view(), name="log")]

LINKS = [Link(Section.MANAGE, 80, "Audit log", "audit:log")]
