from django.urls import include, path

from elefrac_admin.web.health import healthz

handler500 = "elefrac_admin.web.outages.error_page"

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("", include("elefrac_admin.staff.urls")),
    path("audit/", include("elefrac_admin.audit.urls")),
    path("jobs/", include("elefrac_admin.jobs.urls")),
    path("", include("ratings.urls")),
    path("", include("matchmaking.urls")),
]
