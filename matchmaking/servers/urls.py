from django.urls import path

from elefrac_admin.web.navigation import Link, Section
from matchmaking.servers import views

app_name = "servers"
urlpatterns = [
    path("servers/", views.KeyList.as_view(), name="keys"),
    path("servers/new/", views.NewKey.as_view(), name="new"),
    path("servers/<int:pk>/powers/", views.ChangePowers.as_view(), name="powers"),
    path("servers/<int:pk>/revoke/", views.RevokeKey.as_view(), name="revoke"),
]

LINKS = [Link(Section.MANAGE, 20, "Servers", "servers:keys")]
