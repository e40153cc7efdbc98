from django.urls import path

from elefrac_admin.web.navigation import Link, Section
from matchmaking.inbox import views
from matchmaking.inbox.delivery import count_held

app_name = "inbox"
urlpatterns = [
    path("inbox/", views.HeldResults.as_view(), name="held"),
    path("inbox/act/", views.InboxAction.as_view(), name="act"),
    path("inbox/to-check/", views.MatchesToCheck.as_view(), name="to-check"),
    path("inbox/results/", views.ResultList.as_view(), name="results"),
    path("inbox/results/<int:pk>/", views.ResultPage.as_view(), name="result"),
    path("inbox/results/<int:pk>/mend/", views.MendResult.as_view(), name="mend"),
    path("inbox/lobbies/", views.LobbyList.as_view(), name="lobbies"),
    path("inbox/lobbies/<int:pk>/", views.LobbyPage.as_view(), name="lobby"),
]

LINKS = [Link(Section.MANAGE, 5, "Results inbox", "inbox:held", waiting=count_held)]
