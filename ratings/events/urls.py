from django.urls import path

from elefrac_admin.db.prepared import prepared_exists
from elefrac_admin.web.navigation import Link, Section
from ratings.events.views import events, seasons, standings
from ratings.models import Event, Season

app_name = "events"
urlpatterns = [
    path("events/", standings.SeasonTablePage.as_view(), name="season-table"),
    path("events/factions/", standings.FactionsPage.as_view(), name="factions"),
    path("events/all/", events.EventList.as_view(), name="list"),
    path("events/new/", events.EnterEvent.as_view(), name="enter"),
    path("events/<int:pk>/", standings.EventPage.as_view(), name="event"),
    path("events/<int:pk>/edit/", events.EditEvent.as_view(), name="edit"),
    path("events/<int:pk>/delete/", events.DeleteEvent.as_view(), name="delete"),
    path("events/<int:pk>/restore/", events.RestoreEvent.as_view(), name="restore"),
    path("events/seasons/", seasons.SeasonList.as_view(), name="seasons"),
    path("events/seasons/edit/", seasons.DefineSeason.as_view(), name="define-season"),
    path("events/seasons/act/", seasons.ActOnSeason.as_view(), name="act-on-season"),
]


_any_event, _any_season = prepared_exists(Event.objects.all), prepared_exists(Season.objects.all)


def _is_used() -> bool:
    return _any_event() or _any_season()


LINKS = [Link(Section.OTHER_METHODS, 40, "Tournaments", "events:season-table", is_used=_is_used)]
