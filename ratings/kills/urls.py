from django.urls import path

from elefrac_admin.db.prepared import prepared_exists
from elefrac_admin.web.navigation import Link, Section
from ratings.kills import views
from ratings.models import Kill

app_name = "kills"
urlpatterns = [
    path("kills/", views.Leaderboard.as_view(), name="leaderboard"),
    path("kills/settings/", views.Settings.as_view(), name="settings"),
]

LINKS = [
    Link(
        Section.OTHER_METHODS,
        30,
        "Kill skill",
        "kills:leaderboard",
        is_used=prepared_exists(Kill.objects.all),
    )
]
