from django.urls import include, path

from ratings.views import kills
from ratings.views.drift import DriftPage
from ratings.views.players import PlayerList, PlayerPage

app_name = "ratings"
urlpatterns = [
    path("players/", PlayerList.as_view(), name="players"),
    path("players/<int:pk>/", PlayerPage.as_view(), name="player"),
    path("drift/", DriftPage.as_view(), name="drift"),
    path("kills/", kills.Leaderboard.as_view(), name="kill-skill"),
    path("kills/settings/", kills.Settings.as_view(), name="kill-settings"),
    path("events/", include("ratings.event_urls")),
]
