from functools import cached_property
from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from elefrac_admin.web.editing import EditPage
from elefrac_admin.web.lists import ListPage
from elefrac_admin.web.pages import Action, FormPage
from matchmaking.models import ApiKey, Power
from matchmaking.servers.api_keys import create_key, revoke_key, set_powers
from matchmaking.servers.forms import POWERS_OF_HOLDERS, ApiKeyForm, PowersForm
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
        powers = POWERS_OF_HOLDERS[form.cleaned_data["holder"]]
        key, secret = create_key(self.actor, form.cleaned_data["name"], powers)
        # No redirect: the key would have to wait in the session.
        return render(self.request, "servers/new_key.html", {"key": key, "secret": secret})


class ChangePowers(EditPage):
    form_class = PowersForm
    lock = "keys"

    @cached_property
    def key(self) -> ApiKey:
        return get_object_or_404(ApiKey, pk=self.kwargs["pk"])

    def get_initial(self) -> dict[str, Any]:
        return {power: power in self.key.powers for power in Power.values}

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(title=f"What {self.key} may do", submit="Save", **kwargs)

    def submit(self, form: PowersForm) -> HttpResponse:
        set_powers(self.actor, self.key, [power for power in Power.values if form.cleaned_data[power]])
        messages.success(self.request, f"Saved the powers of {self.key}.")
        return redirect("servers:keys")


class RevokeKey(Action):
    def perform(self) -> HttpResponse:
        key = get_object_or_404(ApiKey, pk=self.kwargs["pk"])
        revoke_key(self.actor, key)
        messages.success(self.request, f"The key of {key} no longer works.")
        return redirect("servers:keys")
