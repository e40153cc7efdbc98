from django.urls import path

from elefrac_admin.web.navigation import Link, Section
from matchmaking.reviews import views

# These have no namespace, because nearly every page links to them.
urlpatterns = [
    path("matches/", views.MatchList.as_view(), name="matches"),
    path("matches/<int:pk>/", views.MatchPage.as_view(), name="match"),
]

LINKS = [Link(Section.BROWSE, 30, "Matches", "matches")]
