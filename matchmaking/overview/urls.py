from django.urls import path

from elefrac_admin.web.navigation import Link, Section
from matchmaking.overview import views

# These have no namespace, because the shell links to them.
urlpatterns = [
    path("", views.Overview.as_view(), name="overview"),
    path("checklist/dismiss/", views.DismissChecklist.as_view(), name="dismiss-checklist"),
    path("search/", views.Search.as_view(), name="search"),
]

LINKS = [Link(Section.BROWSE, 10, "Overview", "overview")]
