from django.urls import path

from elefrac_admin.web.navigation import Link, Section
from ratings.players import views

app_name = "players"
urlpatterns = [
    path("players/", views.PlayerList.as_view(), name="list"),
    path("players/<int:pk>/rename/", views.RenamePlayer.as_view(), name="rename"),
]

LINKS = [Link(Section.BROWSE, 20, "Players", "players:list")]
