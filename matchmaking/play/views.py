"""The pages for running a night by hand. Players may be looking on, so they show no rating."""

from functools import cached_property
from typing import Any, NamedTuple

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from more_itertools import flatten

from elefrac_admin.errors import Refusal
from elefrac_admin.names import storable
from elefrac_admin.staff.roles import Role
from elefrac_admin.tablefile.values import word_of
from elefrac_admin.web.pages import Action, FormPage, Page
from matchmaking.lobbies import changing, forming, wishes
from matchmaking.lobbies.places import (
    lobbies_without_result,
    match_of,
    parties_of,
    places_in,
    players_by_key,
    sides_of,
    state_of,
)
from matchmaking.lobbies.story import story_of
from matchmaking.models import KeptApart, Lobby
from matchmaking.play import by_hand
from matchmaking.play.forms import PARTIES, ChangeForm, OutcomeForm, PairForm, PastResultForm, WhoIsHereForm
from matchmaking.results.intake import Receipt
from matchmaking.results.states import Status
from matchmaking.results.winners import report_lobby
from ratings.models import Player

FOUND_SHOWN, OPEN_SHOWN, LOBBIES_SEARCHED = 10, 5, 50


class Row(NamedTuple):
    """One line of the list of who is here. `value` is a player id, or the name of someone new."""

    value: str
    label: str
    is_ticked: bool = False
    party: str = ""


class ForModerators:
    role_to_view = role_to_change = Role.MODERATOR


class WhoIsHere(ForModerators, FormPage):
    template_name = "play/start.html"
    form_class = WhoIsHereForm

    @cached_property
    def last_lobby(self) -> Lobby | None:
        key = self.request.GET.get("after", "")
        return Lobby.objects.filter(pk=key).first() if key.isdecimal() and len(key) < 18 else None

    def get_initial(self) -> dict[str, Any]:
        return {"mode": self.last_lobby.mode} if self.last_lobby else {}

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        context = super().get_context_data(**kwargs)
        ticked = dict(context["form"].ticked)
        if self.last_lobby and not ticked:
            places = places_in(self.last_lobby)
            players, letters = players_by_key(places), iter(PARTIES)
            for keys in parties_of(places):
                letter = next(letters, "") if len(keys) > 1 else ""
                ticked |= {players[key].external_id: letter for key in keys}

        names = dict(Player.objects.filter(external_id__among=ticked).values_list("external_id", "name"))
        rows = [Row(value, names.get(value, value), True, party) for value, party in ticked.items()]
        rows += [Row(p.external_id, p.name) for p in by_hand.recent_players() if p.external_id not in ticked]
        latest = list(Lobby.objects.order_by("-formed_at").values_list("pk", flat=True)[:LOBBIES_SEARCHED])
        waiting = lobbies_without_result().filter(
            pk__in=latest, server=None, cancelled=False, written_off=False
        )
        return context | {
            "rows": rows,
            "parties": PARTIES,
            "open": waiting.order_by("-formed_at")[:OPEN_SHOWN],
        }

    def submit(self, form: WhoIsHereForm) -> HttpResponse:
        lobby = by_hand.start_game(self.actor, form.cleaned_data["mode"], form.cleaned_data["parties"])
        return redirect("play:game", lobby.pk)


class FoundPlayers(ForModerators, Page):
    template_name = "play/found.html"

    def content(self) -> dict[str, Any]:
        typed = storable(self.request.GET.get("find", "").strip())
        if not typed:
            return {"rows": [], "parties": PARTIES}
        found = Player.objects.matching(typed).filter(tombstone="").order_by("name")
        players = sorted(found[: 10 * FOUND_SHOWN], key=lambda player: len(player.name))[:FOUND_SHOWN]
        rows = []
        for player in players:
            label = player.name if player.name == player.external_id else f"{player} ({player.external_id})"
            past_name = player.other_name_matching(typed)
            rows.append(Row(player.external_id, f"{label}, once called {past_name}" if past_name else label))
        if not any(word_of(typed) in (word_of(p.name), word_of(p.external_id)) for p in players):
            rows.append(Row(typed, f"{typed} (new)"))
        return {"rows": rows, "parties": PARTIES}


class GamePage(ForModerators, Page):
    template_name = "play/game.html"

    def content(self) -> dict[str, Any]:
        return controls_of(get_object_or_404(Lobby, pk=self.kwargs["pk"]))


def controls_of(lobby: Lobby) -> dict[str, Any]:
    """Returns the context of `play/controls.html`."""
    places = places_in(lobby)
    players = players_by_key(places)
    sides = [
        sorted((players[key] for key in side), key=lambda p: p.name.casefold()) for side in sides_of(places)
    ]
    return {
        "lobby": lobby,
        "state": state_of(lobby),
        "match": match_of(lobby),
        "sides": sides,
        "present": sorted(players.values(), key=lambda player: player.name.casefold()),
        "as_text": "\n".join(
            f"{name}: {', '.join(map(str, side))}"
            for name, side in zip(("Side one", "Side two"), sides, strict=True)
        ),
        "bench": lambda: [player for player in by_hand.recent_players() if player.pk not in players],
        "seen": lobby.changes.count(),
        "story": story_of(lobby),
        "outcome_form": OutcomeForm(),
    }


class GameAction(ForModerators, Action):
    def perform(self) -> HttpResponse:
        lobby, sent = get_object_or_404(Lobby, pk=self.kwargs["pk"]), self.request.POST
        on_own_page = sent.get("from") == "lobby"
        self.fallback = lobby.get_absolute_url() if on_own_page else redirect("play:game", lobby.pk).url
        form = OutcomeForm(sent) if "winner" in sent else ChangeForm(sent)
        if not form.is_valid():
            raise Refusal(" ".join(map(str, flatten(form.errors.values()))))
        with by_hand.as_it_was_seen(lobby, sent.get("seen")):
            if isinstance(form, OutcomeForm):
                left = list(map(storable, sent.getlist("left")))
                _tell_of(self.request, report_lobby(self.actor, lobby, form.outcome(left)))
            else:
                self._change(lobby, **form.cleaned_data)
        return redirect(self.fallback)

    def _change(self, lobby: Lobby, action: str, going: str, coming: str, **_: Any) -> None:
        if action == "cancel":
            changing.cancel(self.actor, lobby)
        elif action == "reroll":
            if reason := changing.reroll(self.actor, lobby):
                messages.warning(self.request, reason)
        elif going and coming:
            changing.substitute(self.actor, lobby, going, coming)
        elif going:
            changing.leave(self.actor, lobby, [going])
        else:
            forming.join_lobby(self.actor, lobby.external_id, [coming])


class PastResult(ForModerators, FormPage):
    form_class = PastResultForm
    extra_context = {"title": "Enter a result", "submit": "Save the result"}

    def submit(self, form: PastResultForm) -> HttpResponse:
        asked = form.cleaned_data
        receipt = by_hand.enter_result(self.actor, asked["mode"], asked["sides"], form.outcome())
        _tell_of(self.request, receipt)
        return redirect("play:past")


class Pairs(FormPage):
    role_to_view, role_to_change = Role.STAFF, Role.MODERATOR
    template_name = "play/pairs.html"
    form_class = PairForm

    def pairs(self) -> QuerySet[KeptApart]:
        return KeptApart.objects.select_related("first", "second").order_by("first__name", "pk")

    def submit(self, form: PairForm) -> HttpResponse:
        wishes.keep_apart(self.actor, *form.cleaned_data["players"])
        return redirect("play:pairs")


class RemovePair(ForModerators, Action):
    def perform(self) -> HttpResponse:
        wishes.stop_keeping_apart(self.actor, self.kwargs["pk"])
        return redirect("play:pairs")


def _tell_of(request: HttpRequest, receipt: Receipt) -> None:
    if receipt.status == Status.HELD:
        messages.warning(request, f"The result is held in the inbox for an admin. {receipt.reason}")
    else:
        messages.success(request, f"The result is saved, as {receipt.match_id}.")
    for warning in receipt.warnings:
        messages.warning(request, f"Note that {warning.partition(': ')[2]}.")
