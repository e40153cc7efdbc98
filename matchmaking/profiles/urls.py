from django.urls import path

from matchmaking.profiles import views

app_name = "profiles"
urlpatterns = [
    path("players/<int:pk>/", views.PlayerPage.as_view(), name="player"),
]
