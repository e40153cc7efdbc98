from django.urls import include, path

from ratings.views import event_seasons, event_standings, events, kills, settings
from ratings.views.drift import DriftPage
from ratings.views.players import PlayerList, PlayerPage

event_patterns = [
    path("", event_standings.SeasonTablePage.as_view(), name="season_table"),
    path("factions/", event_standings.FactionsPage.as_view(), name="factions"),
    path("all/", events.EventList.as_view(), name="events"),
    path("new/", events.EnterEvent.as_view(), name="enter_event"),
    path("<int:pk>/", event_standings.EventPage.as_view(), name="event"),
    path("<int:pk>/edit/", events.EditEvent.as_view(), name="edit_event"),
    path("<int:pk>/delete/", events.DeleteEvent.as_view(), name="delete_event"),
    path("<int:pk>/restore/", events.RestoreEvent.as_view(), name="restore_event"),
    path("seasons/", event_seasons.SeasonList.as_view(), name="seasons"),
    path("seasons/edit/", event_seasons.DefineSeason.as_view(), name="define_season"),
    path("seasons/act/", event_seasons.ActOnSeason.as_view(), name="act_on_season"),
]

app_name = "ratings"
urlpatterns = [
    path("settings/", settings.SettingsPage.as_view(), name="settings"),
    path("settings/modes/new/", settings.AddMode.as_view(), name="add-mode"),
    path("settings/modes/<int:pk>/", settings.ChangeMode.as_view(), name="change-mode"),
    path("players/", PlayerList.as_view(), name="players"),
    path("players/<int:pk>/", PlayerPage.as_view(), name="player"),
    path("drift/", DriftPage.as_view(), name="drift"),
    path("kills/", kills.Leaderboard.as_view(), name="kill-skill"),
    path("kills/settings/", kills.Settings.as_view(), name="kill-settings"),
    path("events/", include(event_patterns)),
]
