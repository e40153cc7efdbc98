"""The players who may do more in queues than others, or less."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from elefrac_admin.db.sorting import Caseless
from elefrac_admin.staff.roles import Role
from elefrac_admin.web.pages import Action, FormPage
from matchmaking.models import Ban, Trustee
from matchmaking.queues import bans
from matchmaking.queues.forms import BanForm, TrusteeForm
from matchmaking.queues.trustees import set_trustee
from ratings.models import Player


class Bans(FormPage):
    role_to_view, role_to_change = Role.STAFF, Role.MODERATOR
    template_name = "queues/bans.html"
    form_class = BanForm

    def get_initial(self) -> dict[str, Any]:
        return {"player": self.request.GET.get("player", "")}

    def bans(self) -> QuerySet[Ban]:
        return bans.bans_in_force().select_related("player__merged_into", "user")

    def submit(self, form: BanForm) -> HttpResponse:
        bans.ban(self.actor, **form.cleaned_data)
        return redirect("queues:bans")


class LiftBan(Action):
    role_to_view = role_to_change = Role.MODERATOR

    def perform(self) -> HttpResponse:
        bans.lift(self.actor, get_object_or_404(Ban, pk=self.kwargs["pk"]))
        return redirect("queues:bans")


class Trustees(FormPage):
    role_to_view, role_to_change = Role.STAFF, Role.MODERATOR
    template_name = "queues/trustees.html"
    form_class = TrusteeForm

    def trustees(self) -> QuerySet[Trustee]:
        return Trustee.objects.select_related("player__merged_into").order_by(Caseless("player__name"))

    def submit(self, form: TrusteeForm) -> HttpResponse:
        for player in form.cleaned_data["players"]:
            set_trustee(self.actor, player, trusted=True)
        return redirect("queues:trustees")


class RemoveTrustee(Action):
    role_to_view = role_to_change = Role.MODERATOR

    def perform(self) -> HttpResponse:
        set_trustee(self.actor, get_object_or_404(Player, pk=self.kwargs["pk"]), trusted=False)
        return redirect("queues:trustees")
