"""The pages that lead up to a game. Players may be looking on, so they show no rating."""

from functools import cached_property
from typing import Any, NamedTuple

from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect

from elefrac_admin.db.sorting import Caseless
from elefrac_admin.names import storable
from elefrac_admin.staff.roles import Role
from elefrac_admin.tablefile.values import word_of
from elefrac_admin.web.pages import Action, FormPage, Page
from matchmaking.lobbies import wishes
from matchmaking.lobbies.game import game_of, lobbies_without_result
from matchmaking.lobbies.places import parties_of
from matchmaking.models import KeptApart, Lobby
from matchmaking.play import by_hand
from matchmaking.play.forms import PARTIES, PairForm, WhoIsHereForm, ticked_in
from ratings.models import Player

FOUND_SHOWN, OPEN_SHOWN, LOBBIES_SEARCHED = 10, 5, 50


class Row(NamedTuple):
    """One line of the list of who is here. `value` is a player id, or the name of someone new."""

    value: str
    label: str
    is_ticked: bool = False
    party: str = ""


class WhoIsHere(FormPage):
    """Its script puts the ticks in the address as the form is sent, so that Back shows the same ones."""

    role_to_view = role_to_change = Role.MODERATOR
    template_name = "play/start.html"
    form_class = WhoIsHereForm
    confirm_label = "Go on, and get teams"

    @cached_property
    def last_lobby(self) -> Lobby | None:
        key = self.request.GET.get("after", "")
        return Lobby.objects.filter(pk=key).first() if key.isdecimal() and len(key) < 18 else None

    def get_initial(self) -> dict[str, Any]:
        mode = self.request.GET.get("mode") or (self.last_lobby and self.last_lobby.mode)
        return {"mode": mode} if mode else {}

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        context = super().get_context_data(**kwargs)
        ticked = context["form"].ticked or ticked_in(self.request.GET) or self._from_last_game()
        names = dict(Player.objects.filter(external_id__among=ticked).values_list("external_id", "name"))
        rows = [Row(value, names.get(value, value), True, party) for value, party in ticked.items()]
        rows += [Row(p.external_id, p.name) for p in by_hand.recent_players() if p.external_id not in ticked]
        latest = list(Lobby.objects.order_by("-formed_at").values_list("pk", flat=True)[:LOBBIES_SEARCHED])
        waiting = lobbies_without_result().filter(
            Q(server=None) | Q(pickup__isnull=False), pk__in=latest, cancelled=False, written_off=False
        )
        return context | {
            "rows": rows,
            "parties": PARTIES,
            "open": waiting.order_by("-formed_at")[:OPEN_SHOWN],
        }

    def submit(self, form: WhoIsHereForm) -> HttpResponse:
        mode, parties = form.cleaned_data["mode"], form.cleaned_data["parties"]
        lobby, is_new = by_hand.start_game(self.actor, mode, parties, self.last_lobby, self.answered)
        if not is_new:
            messages.info(self.request, "These players have teams already, so this is their game.")
        return redirect("play:game", lobby.pk)

    def _from_last_game(self) -> dict[str, str]:
        if self.last_lobby is None:
            return {}
        game = game_of(self.last_lobby)
        parties = [keys for keys in parties_of(game.places) if len(keys) > 1]
        letters = {key: letter for keys, letter in zip(parties, PARTIES, strict=False) for key in keys}
        return {game.players[key].external_id: letters.get(key, "") for key in game.people}


class FoundPlayers(Page):
    role_to_view = role_to_change = Role.MODERATOR
    template_name = "play/found.html"

    def content(self) -> dict[str, Any]:
        typed = storable(self.request.GET.get("find", "").strip())
        if not typed:
            return {"rows": [], "parties": PARTIES}
        found = Player.objects.matching(typed).filter(tombstone="").order_by(Caseless("name"))
        players = sorted(found[: 10 * FOUND_SHOWN], key=lambda player: len(player.name))[:FOUND_SHOWN]
        rows = []
        for player in players:
            label = player.name if player.name == player.external_id else f"{player} ({player.external_id})"
            past_name = player.other_name_matching(typed)
            rows.append(Row(player.external_id, f"{label}, once called {past_name}" if past_name else label))
        if not any(word_of(typed) in (word_of(p.name), word_of(p.external_id)) for p in players):
            rows.append(Row(typed, f"{typed} (new)"))
        return {"rows": rows, "parties": PARTIES}


class Pairs(FormPage):
    role_to_view, role_to_change = Role.STAFF, Role.MODERATOR
    template_name = "play/pairs.html"
    form_class = PairForm

    def pairs(self) -> QuerySet[KeptApart]:
        return KeptApart.objects.select_related("first", "second").order_by(Caseless("first__name"), "pk")

    def submit(self, form: PairForm) -> HttpResponse:
        wishes.keep_apart(self.actor, *form.cleaned_data["players"])
        return redirect("play:pairs")


class RemovePair(Action):
    role_to_view = role_to_change = Role.MODERATOR

    def perform(self) -> HttpResponse:
        wishes.stop_keeping_apart(self.actor, self.kwargs["pk"])
        return redirect("play:pairs")
