from django.urls import path

from elefrac_admin.web.navigation import Link, Section
from matchmaking.lab import views

app_name = "lab"
urlpatterns = [
    path("lab/", views.Lab.as_view(), name="lab"),
    path("lab/<int:pk>/", views.RuleSetPage.as_view(), name="rule-set"),
    path("lab/<int:pk>/edit/", views.EditRuleSet.as_view(), name="edit"),
    path("lab/<int:pk>/act/", views.RuleSetAction.as_view(), name="act"),
]

LINKS = [Link(Section.MANAGE, 15, "Rules lab", "lab:lab")]
