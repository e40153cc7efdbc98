from django.urls import path

from elefrac_admin.staff.roles import Role
from elefrac_admin.web.navigation import Link, Section
from matchmaking.play.views import playing, starting

app_name = "play"
urlpatterns = [
    path("play/", starting.WhoIsHere.as_view(), name="start"),
    path("play/found/", starting.FoundPlayers.as_view(), name="found"),
    path("play/result/", playing.PastResult.as_view(), name="past"),
    path("play/apart/", starting.Pairs.as_view(), name="pairs"),
    path("play/apart/<int:pk>/remove/", starting.RemovePair.as_view(), name="remove-pair"),
    path("play/<int:pk>/", playing.GamePage.as_view(), name="game"),
    path("play/<int:pk>/act/", playing.GameAction.as_view(), name="act"),
]

LINKS = [Link(Section.MODERATE, 5, "Run a game", "play:start", Role.MODERATOR)]
