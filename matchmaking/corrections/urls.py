from django.urls import path

from elefrac_admin.db.prepared import prepared_count
from elefrac_admin.web.navigation import Link, Section
from matchmaking.corrections.views import corrections, ratings
from ratings.models import Correction, MatchImport, Player

app_name = "corrections"
urlpatterns = [
    path("corrections/", corrections.CorrectionList.as_view(), name="list"),
    path("corrections/match/<int:pk>/<slug:kind>/", corrections.Propose.as_view(), name="for-match"),
    path(
        "corrections/player/<int:pk>/<slug:kind>/",
        corrections.Propose.as_view(about=Player),
        name="for-player",
    ),
    path(
        "corrections/import/<int:pk>/<slug:kind>/",
        corrections.Propose.as_view(about=MatchImport),
        name="for-import",
    ),
    path("corrections/read-again/<int:pk>/", corrections.ReadAgain.as_view(), name="read-again"),
    path(
        "corrections/ratings/<int:pk>/mapping/",
        ratings.RatingsMapping.as_view(),
        name="ratings-mapping",
    ),
    path("corrections/ratings/<int:pk>/meaning/", ratings.AnswerMeaning.as_view(), name="ratings-meaning"),
    path("corrections/rework/<int:pk>/", corrections.ProposeRework.as_view(), name="rework"),
    path("corrections/take-back/<int:pk>/", corrections.TakeBack.as_view(), name="take-back"),
    path("corrections/<int:pk>/", corrections.CorrectionPage.as_view(), name="correction"),
    path("corrections/<int:pk>/decide/", corrections.Decide.as_view(), name="decide"),
]

LINKS = [
    Link(
        Section.MODERATE,
        30,
        "Corrections",
        "corrections:list",
        waiting=prepared_count(Correction.objects.waiting),
    )
]
