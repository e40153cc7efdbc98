"""A game's page, and results. Players may be looking on, so they show no rating."""

from functools import cached_property
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from elefrac_admin.names import storable
from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role
from elefrac_admin.web.pages import FormPage, Page
from matchmaking.lobbies import changing
from matchmaking.lobbies.apart import kept_apart_but_together
from matchmaking.lobbies.game import Move, game_of
from matchmaking.lobbies.story import story_of
from matchmaking.models import Lobby
from matchmaking.play import by_hand
from matchmaking.play.forms import ChangeForm, OutcomeForm, PastResultForm
from matchmaking.queues.views.claims import claims_of
from matchmaking.results.intake import Receipt
from matchmaking.results.own_entries import own_entries
from matchmaking.results.states import Status

_MOVES = {"swap": Move.SUBSTITUTE, "trade": Move.TRADE, "reroll": Move.REROLL, "cancel": Move.CANCEL}


def controls_of(lobby: Lobby, user: User) -> dict[str, Any]:
    """Returns the context of `play/controls.html`."""
    game = game_of(lobby)
    own_entry = own_entries(user).filter(filed_under=lobby.external_id)
    return {
        "lobby": lobby,
        "game": game,
        "can_act": game.is_open and user.can_moderate,
        "present": sorted(game.players.values(), key=lambda player: player.name.casefold()),
        "as_text": "\n".join(
            f"{name}: {', '.join(map(str, side))}"
            for name, side in zip(("Side one", "Side two"), game.line_ups, strict=True)
        ),
        "bench": lambda: [player for player in by_hand.recent_players() if player.pk not in game.players],
        "together": kept_apart_but_together(game),
        "own_entry": own_entry.first() if game.allows(Move.TAKE_BACK) else None,
        **claims_of(game),
        "story": story_of(lobby),
        "outcome_form": OutcomeForm(),
    }


class GamePage(Page):
    role_to_view = role_to_change = Role.MODERATOR
    template_name = "play/game.html"

    def content(self) -> dict[str, Any]:
        return controls_of(get_object_or_404(Lobby, pk=self.kwargs["pk"]), self.user)


class GameAction(FormPage):
    """Takes any form of the game's page. One that is not carried out comes back with what was typed."""

    role_to_view = role_to_change = Role.MODERATOR
    template_name = "play/game.html"
    confirm_label = "Yes, go on"

    @cached_property
    def lobby(self) -> Lobby:
        return get_object_or_404(Lobby, pk=self.kwargs["pk"])

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("play:game", self.lobby.pk)

    def get_form_class(self) -> Any:
        return OutcomeForm if "winner" in self.request.POST else ChangeForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        sent, name = self.request.POST, "outcome_form" if "winner" in self.request.POST else "change_form"
        typed = {name: kwargs["form"], "left": sent.getlist("left"), "origin": sent.get("from", "")}
        return super().get_context_data(**kwargs) | controls_of(self.lobby, self.user) | typed

    def submit(self, form: OutcomeForm | ChangeForm) -> HttpResponse:
        sent = self.request.POST
        if isinstance(form, OutcomeForm):
            outcome = form.outcome(list(map(storable, sent.getlist("left"))))
            with by_hand.as_it_was_seen(self.lobby, Move.RESULT, sent.get("seen")) as game:
                receipt = by_hand.give_result(self.actor, game, outcome, self.answered)
            _tell_of(self.request, receipt)
        else:
            self._change(**form.cleaned_data)
        return redirect(self.lobby) if sent.get("from") == "lobby" else redirect("play:game", self.lobby.pk)

    def _change(self, action: str, going: str, coming: str, **_: Any) -> None:
        with by_hand.as_it_was_seen(self.lobby, _MOVES[action], self.request.POST.get("seen")) as game:
            if action == "cancel":
                changing.cancel(self.actor, self.lobby)
            elif action == "trade":
                changing.trade(self.actor, self.lobby, going, coming)
            elif action == "swap":
                by_hand.swap(self.actor, game, going, coming, self.answered)
            elif reason := by_hand.reroll(self.actor, game):
                messages.warning(self.request, reason)


class PastResult(FormPage):
    role_to_view = role_to_change = Role.MODERATOR
    template_name = "play/past.html"
    form_class = PastResultForm
    extra_context = {"title": "Enter a result", "submit": "Save the result"}

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(own_entries=own_entries(self.user), **kwargs)

    def submit(self, form: PastResultForm) -> HttpResponse:
        mode, sides = form.cleaned_data["mode"], form.cleaned_data["sides"]
        _tell_of(self.request, by_hand.enter_result(self.actor, mode, sides, form.outcome(), self.answered))
        return redirect("play:past")


def _tell_of(request: HttpRequest, receipt: Receipt) -> None:
    if receipt.status == Status.HELD:
        messages.warning(request, f"The result is held in the inbox for an admin. {receipt.reason}")
    else:
        messages.success(request, f"The result is saved, as {receipt.match_id}.")
    for warning in receipt.warnings:
        messages.warning(request, f"Note that {warning.partition(': ')[2]}.")
