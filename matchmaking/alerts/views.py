from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from elefrac_admin.web.pages import Action
from matchmaking.alerts import webhook


class TryWebhookAgain(Action):
    def perform(self) -> HttpResponse:
        webhook.try_again(self.actor)
        messages.success(self.request, "The webhook will be tried again within a minute.")
        return redirect("/")
