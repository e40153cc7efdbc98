from django.urls import path

from elefrac_admin.web.navigation import Link, Section
from matchmaking.health import views

app_name = "health"
urlpatterns = [
    path("health/", views.BacktestPage.as_view(), name="backtest"),
    path("health/advice/<int:pk>/dismiss/", views.DismissAdvice.as_view(), name="dismiss"),
    path("health/credits/", views.PreviewCredits.as_view(), name="credits"),
    path("health/calibration/", views.CalibrationPage.as_view(), name="calibration"),
    path("health/favoured/", views.FavouredPage.as_view(), name="favoured"),
    path("health/backend/", views.BackendPage.as_view(), name="backend"),
    path("health/drift/", views.DriftSourcesPage.as_view(), name="drift"),
]

LINKS = [Link(Section.BROWSE, 50, "Health", "health:backtest")]
