from django.urls import include, path

from elefrac_admin.features import modules_called
from elefrac_admin.web.health import healthz

handler500 = "elefrac_admin.web.outages.error_page"

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("api/v1/", include("matchmaking.servers.api_root")),
    *(path("", include(urls)) for urls in modules_called("urls")),
]
