from django.urls import path

from matchmaking.alerts import views

app_name = "alerts"
urlpatterns = [
    path("servers/webhook/try-again/", views.TryWebhookAgain.as_view(), name="try-webhook"),
]
