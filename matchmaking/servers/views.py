from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from elefrac_admin.web.lists import ListPage
from elefrac_admin.web.pages import Action, FormPage
from matchmaking.models import ApiKey
from matchmaking.servers.api_keys import create_key, revoke_key
from matchmaking.servers.forms import ApiKeyForm
from matchmaking.servers.tables import ApiKeyTable


class KeyList(ListPage):
    template_name = "servers/keys.html"
    table_class = ApiKeyTable

    def rows(self) -> QuerySet[ApiKey]:
        return ApiKey.objects.all()


class NewKey(FormPage):
    form_class = ApiKeyForm
    extra_context = {"title": "Add a server", "submit": "Create its key"}

    def submit(self, form: ApiKeyForm) -> HttpResponse:
        key, secret = create_key(self.actor, form.cleaned_data["name"])
        # No redirect: the key would have to wait in the session.
        return render(self.request, "servers/new_key.html", {"key": key, "secret": secret})


class RevokeKey(Action):
    def perform(self) -> HttpResponse:
        key = get_object_or_404(ApiKey, pk=self.kwargs["pk"])
        revoke_key(self.actor, key)
        messages.success(self.request, f"The key of {key} no longer works.")
        return redirect("servers:keys")
