from django.urls import path

from elefrac_admin.staff.roles import Role
from elefrac_admin.web.navigation import Link, Section
from matchmaking.play import views

app_name = "play"
urlpatterns = [
    path("play/", views.WhoIsHere.as_view(), name="start"),
    path("play/found/", views.FoundPlayers.as_view(), name="found"),
    path("play/result/", views.PastResult.as_view(), name="past"),
    path("play/apart/", views.Pairs.as_view(), name="pairs"),
    path("play/apart/<int:pk>/remove/", views.RemovePair.as_view(), name="remove-pair"),
    path("play/<int:pk>/", views.GamePage.as_view(), name="game"),
    path("play/<int:pk>/act/", views.GameAction.as_view(), name="act"),
]

LINKS = [Link(Section.MODERATE, 5, "Run a game", "play:start", Role.MODERATOR)]
