from django.urls import path

from elefrac_admin.web.navigation import Link, Section
from ratings.ledger import views

app_name = "ledger"
urlpatterns = [
    path("drift/", views.DriftPage.as_view(), name="drift"),
]

LINKS = [Link(Section.BROWSE, 40, "Drift", "ledger:drift")]
