from typing import Any

from django.db.models import Count, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from elefrac_admin.errors import Refusal
from elefrac_admin.staff.roles import Role
from elefrac_admin.web.lists import ListPage
from elefrac_admin.web.pages import Action, FormPage, Page
from matchmaking.core.tier_draft import totals_of
from matchmaking.models import Pickup, Trustee
from matchmaking.play.views import controls_of
from matchmaking.queues import queues
from matchmaking.queues.forms import AddForm, PickupActionForm, QueueForm, TrusteeForm
from matchmaking.queues.tables import PickupFilter, PickupTable
from ratings.core.records import SIDES
from ratings.models import Player
from ratings.players.tiers import tiers_of


class PickupList(ListPage):
    template_name = "queues/list.html"
    table_class = PickupTable
    filterset_class = PickupFilter

    def rows(self) -> QuerySet[Pickup]:
        return Pickup.objects.annotate(
            signed_up=Count("sign_ups", distinct=True), rolls=Count("drafts", distinct=True)
        )


class PickupPage(Page):
    template_name = "queues/pickup.html"

    def content(self) -> dict[str, Any]:
        pickup = get_object_or_404(Pickup, pk=self.kwargs["pk"])
        players, drafts = queues.players_in(pickup), list(pickup.drafts.select_related("player", "user"))
        tiers = tiers_of([player.pk for player in players])
        page = {
            "pickup": pickup,
            "players": [(player, tiers.get(player.pk)) for player in players],
            "drafts": drafts,
            "queue_form": QueueForm(initial={"mode": pickup.mode, "split": pickup.split}),
            "game": controls_of(pickup.lobby) if pickup.lobby else None,
        }
        if not drafts or not drafts[-1].draft.picks:
            return page

        by_number = {str(stored.number): stored for stored in drafts}
        shown = by_number.get(self.request.GET.get("draft", ""), drafts[-1])
        picks = shown.draft.picks
        picked = Player.with_hidden.in_bulk([pick.player for pick in picks])
        return page | {
            "shown": shown,
            "picks": [(pick, picked[pick.player], totals_of(picks[: n + 1])) for n, pick in enumerate(picks)],
            "sides": [
                (side, total, [(picked[pick.player], pick.tier) for pick in picks if pick.side == side])
                for side, total in zip(SIDES, shown.draft.totals, strict=True)
            ],
        }


class AddToPickup(FormPage):
    role_to_view = role_to_change = Role.MODERATOR
    form_class = AddForm
    extra_context = {"title": "Add players to a pickup", "submit": "Add"}

    def get_initial(self) -> dict[str, Any]:
        return {"queue": self.request.GET.get("queue", "pickup")}

    def submit(self, form: AddForm) -> HttpResponse:
        asked = form.cleaned_data
        return redirect(queues.add_by_hand(self.actor, asked["queue"], asked["players"], asked["side_size"]))


class PickupAction(Action):
    role_to_view = role_to_change = Role.MODERATOR

    def perform(self) -> HttpResponse:
        pickup, form = get_object_or_404(Pickup, pk=self.kwargs["pk"]), PickupActionForm(self.request.POST)
        self.fallback = pickup.get_absolute_url()
        asked = form.cleaned_data if form.is_valid() else {}
        action, queue = asked.get("action"), QueueForm(self.request.POST)
        if player := asked.get("remove"):
            queues.remove_by_hand(self.actor, pickup, player)
        elif action == "configure" and queue.is_valid():
            queues.configure(self.actor, pickup, **queue.cleaned_data)
        elif action == "roll":
            queues.roll(pickup, self.actor)
        elif action == "reroll":
            queues.reroll(pickup, self.actor, asked["replaces"])
        elif action == "clear":
            queues.clear(pickup, self.actor)
        else:
            raise Refusal("Choose something to do.")
        return redirect(pickup)


class Trustees(FormPage):
    role_to_view, role_to_change = Role.STAFF, Role.MODERATOR
    template_name = "queues/trustees.html"
    form_class = TrusteeForm

    def trustees(self) -> QuerySet[Trustee]:
        return Trustee.objects.select_related("player__merged_into").order_by("player__name")

    def submit(self, form: TrusteeForm) -> HttpResponse:
        for player in form.cleaned_data["players"]:
            queues.set_trustee(self.actor, player, trusted=True)
        return redirect("queues:trustees")


class RemoveTrustee(Action):
    role_to_view = role_to_change = Role.MODERATOR

    def perform(self) -> HttpResponse:
        queues.set_trustee(self.actor, get_object_or_404(Player, pk=self.kwargs["pk"]), trusted=False)
        return redirect("queues:trustees")
