from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from elefrac_admin.errors import Refusal
from elefrac_admin.staff.roles import Role
from elefrac_admin.web.pages import Action, FormPage, Page
from matchmaking.core.tier_draft import totals_of
from matchmaking.lobbies.apart import kept_apart_but_together
from matchmaking.lobbies.story import story_of
from matchmaking.models import Pickup, PickupDraft, Queue
from matchmaking.queues import rolling, signing_up
from matchmaking.queues.forms import AddForm, PickupActionForm
from matchmaking.queues.standing import draft_number, standing_of
from matchmaking.queues.trustees import Caller
from matchmaking.queues.views.claims import claims_of
from ratings.core.records import SIDES
from ratings.models import Player


class PickupPage(Page):
    template_name = "queues/pickup.html"

    def content(self) -> dict[str, Any]:
        pickup = get_object_or_404(Pickup, pk=self.kwargs["pk"])
        standing, drafts = standing_of(pickup), list(pickup.drafts.select_related("player", "user"))
        by_number = {str(stored.number): stored for stored in drafts}
        game = standing.game
        return {
            "pickup": pickup,
            "standing": standing,
            "game": game,
            "together": kept_apart_but_together(game) if game else [],
            "story": story_of(game.lobby) if game else [],
            "draft_number": draft_number(pickup),
            "drafts": drafts,
            **(claims_of(game) if game else {}),
            **(_laid_out(by_number.get(self.request.GET.get("draft", ""), drafts[-1])) if drafts else {}),
        }


def _laid_out(shown: PickupDraft) -> dict[str, Any]:
    picks = shown.draft.picks
    picked = Player.with_hidden.in_bulk([pick.player for pick in picks])
    return {
        "shown": shown,
        "picks": [(pick, picked[pick.player], totals_of(picks[: n + 1])) for n, pick in enumerate(picks)],
        "totals": list(zip(SIDES, shown.draft.totals, strict=True)),
    }


class AddToPickup(FormPage):
    role_to_view = role_to_change = Role.MODERATOR
    form_class = AddForm
    extra_context = {"title": "Sign players up", "submit": "Add"}

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().get(request, *args, **kwargs) if Queue.objects.exists() else redirect("queues:new")

    def get_initial(self) -> dict[str, Any]:
        return {"queue": self.request.GET.get("queue", "")}

    def submit(self, form: AddForm) -> HttpResponse:
        queue = form.cleaned_data["queue"]
        signing_up.add_by_hand(self.actor, queue, form.cleaned_data["player_ids"])
        return redirect(queue)


class PickupAction(Action):
    role_to_view = role_to_change = Role.MODERATOR

    def perform(self) -> HttpResponse:
        pickup, form = get_object_or_404(Pickup, pk=self.kwargs["pk"]), PickupActionForm(self.request.POST)
        is_from_the_queue = self.request.POST.get("from") == "queue"
        self.fallback = (pickup.queue if is_from_the_queue else pickup).get_absolute_url()
        asked, caller = form.cleaned_data if form.is_valid() else {}, Caller(self.actor)
        seen = self.request.POST.get("seen")
        if player := asked.get("remove"):
            signing_up.remove_by_hand(self.actor, pickup, player.person)
        elif player := asked.get("ready"):
            signing_up.confirm_by_hand(self.actor, pickup, player.person)
        elif asked.get("action") == "roll":
            rolling.roll(pickup, caller)
        elif asked.get("action") == "reroll":
            if reason := rolling.reroll(pickup, caller, asked["replaces"], seen):
                messages.warning(self.request, reason)
        elif asked.get("action") == "clear":
            signing_up.clear_by_hand(self.actor, pickup, self.request.POST.get("state"), seen)
        else:
            raise Refusal("Choose something to do.")
        return redirect(self.fallback)
