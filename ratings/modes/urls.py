from django.urls import path

from elefrac_admin.staff.roles import Role
from elefrac_admin.web.navigation import Link, Section
from ratings.modes import views

app_name = "modes"
urlpatterns = [
    path("settings/", views.SettingsPage.as_view(), name="settings"),
    path("settings/modes/new/", views.AddMode.as_view(), name="add"),
    path("settings/modes/<int:pk>/", views.ChangeMode.as_view(), name="change"),
    path("settings/modes/<int:pk>/edit/", views.EditMode.as_view(), name="edit"),
]

LINKS = [Link(Section.MANAGE, 95, "Settings", "modes:settings", Role.ADMIN)]
