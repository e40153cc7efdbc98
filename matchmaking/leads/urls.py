from django.urls import path

from elefrac_admin.web.navigation import Link, Section
from matchmaking.leads import views

app_name = "leads"
urlpatterns = [
    path("leads/", views.LeadList.as_view(), name="list"),
    path("leads/<int:pk>/act/", views.LeadAction.as_view(), name="act"),
]

LINKS = [Link(Section.MODERATE, 20, "Leads", "leads:list")]
