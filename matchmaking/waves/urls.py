from django.urls import path

from elefrac_admin.db.prepared import prepared_exists
from elefrac_admin.web.navigation import Link, Section
from matchmaking.models import Wave
from matchmaking.waves import views

app_name = "waves"
urlpatterns = [
    path("waves/", views.WaveList.as_view(), name="list"),
    path("waves/comparison/", views.ComparisonPage.as_view(), name="comparison"),
    path("waves/<int:pk>/", views.WavePage.as_view(), name="wave"),
]

LINKS = [
    Link(Section.OTHER_METHODS, 10, "Queue waves", "waves:list", is_used=prepared_exists(Wave.objects.all))
]
