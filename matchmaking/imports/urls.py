from django.urls import path

from elefrac_admin.web.navigation import Link, Section
from matchmaking.imports import views

app_name = "imports"
urlpatterns = [
    path("imports/", views.ImportList.as_view(), name="list"),
    path("imports/job/<int:pk>/mapping/", views.MappingPage.as_view(), name="mapping"),
    path("imports/job/<int:pk>/again/", views.TryAnotherWay.as_view(), name="again"),
    path("imports/job/<int:pk>/left-out.csv", views.RowsLeftOut.as_view(), name="left-out"),
]

LINKS = [Link(Section.MANAGE, 8, "Imports", "imports:list")]
