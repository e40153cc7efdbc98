from django.urls import path

from elefrac_admin.staff.roles import Role
from elefrac_admin.web.navigation import Link, Section
from matchmaking.discord import views

app_name = "discord"
urlpatterns = [
    path("discord/", views.SetUp.as_view(), name="set-up"),
    path("discord/check/", views.CheckAgain.as_view(), name="check"),
    path("discord/servers/<int:pk>/", views.ChangeGuild.as_view(), name="guild"),
    path("discord/interactions", views.interactions, name="interactions"),
]

LINKS = [Link(Section.MANAGE, 22, "Discord", "discord:set-up", Role.ADMIN)]
