from django.urls import path

from matchmaking.views.matches import MatchList, MatchPage
from matchmaking.views.overview import Overview
from matchmaking.views.search import Search

# No namespace: these are the site's own top-level pages, which the shell and `ratings` link to by name.
urlpatterns = [
    path("", Overview.as_view(), name="overview"),
    path("search/", Search.as_view(), name="search"),
    path("matches/", MatchList.as_view(), name="matches"),
    path("matches/<int:pk>/", MatchPage.as_view(), name="match"),
]
