from django.urls import path

from ratings.views import event_seasons, event_standings, events

urlpatterns = [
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
