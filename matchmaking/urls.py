from django.urls import include, path

from matchmaking.views import inbox, servers
from matchmaking.views.matches import MatchList, MatchPage
from matchmaking.views.overview import Overview
from matchmaking.views.search import Search

inbox_patterns = [
    path("", inbox.HeldResults.as_view(), name="held"),
    path("act/", inbox.InboxAction.as_view(), name="act"),
    path("results/", inbox.ResultList.as_view(), name="results"),
    path("results/<int:pk>/", inbox.ResultPage.as_view(), name="result"),
    path("lobbies/", inbox.LobbyList.as_view(), name="lobbies"),
    path("lobbies/<int:pk>/", inbox.LobbyPage.as_view(), name="lobby"),
]
server_patterns = [
    path("", servers.KeyList.as_view(), name="keys"),
    path("new/", servers.NewKey.as_view(), name="new"),
    path("<int:pk>/revoke/", servers.RevokeKey.as_view(), name="revoke"),
]

urlpatterns = [
    # No namespace: these are the site's own top-level pages, which the shell and `ratings` link to by name.
    path("", Overview.as_view(), name="overview"),
    path("search/", Search.as_view(), name="search"),
    path("matches/", MatchList.as_view(), name="matches"),
    path("matches/<int:pk>/", MatchPage.as_view(), name="match"),
    path("inbox/", include((inbox_patterns, "inbox"))),
    path("servers/", include((server_patterns, "servers"))),
    path("api/v1/", include("matchmaking.api.urls")),
]
