from functools import cached_property
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from elefrac_admin.errors import Refusal
from elefrac_admin.web.lists import ListPage
from elefrac_admin.web.pages import Action, FormPage, Page
from elefrac_admin.wording import counted
from matchmaking.core.filing import Fit, Hold
from matchmaking.inbox import actions, delivery
from matchmaking.inbox.forms import MendForm
from matchmaking.inbox.mending import mend_result
from matchmaking.inbox.tables import (
    UNDOABLE,
    LobbyFilter,
    LobbyTable,
    ResultFilter,
    ResultTable,
    status_badge,
)
from matchmaking.lobbies.places import players_by_key
from matchmaking.models import Lobby, MatchToCheck, ReceivedResult
from matchmaking.play.views.playing import controls_of
from matchmaking.results.doubts import doubt_about
from matchmaking.reviews.balancing import latest_record, review_record
from matchmaking.sources.checking import count_matches_to_check, edits_of_sides, matches_to_check
from matchmaking.sources.describing import changes_due
from ratings.models import Match

HELD_PER_PAGE = 20


def _tab_counts() -> dict[str, Any]:
    since = delivery.first_day_counted()
    return {
        "held_count": delivery.count_held(),
        "missing_count": delivery.count_missing(since),
        "missing_since": since,
        "to_check_count": count_matches_to_check(),
        "undoable_count": ReceivedResult.objects.filter(status__in=UNDOABLE).count(),
    }


def _held_card(result: ReceivedResult) -> dict[str, Any]:
    """A choice is made in advance only where one waiting match is clearly the best."""
    if result.flaws:
        return {"result": result}
    candidates, doubt = actions.candidates_for(result), doubt_about(result)
    fitting = [c for c in candidates if c.fit > Fit.NONE and c.in_time and not c.roster.has_result]
    clear = len(fitting) == 1 and result.hold != Hold.AMBIGUOUS and not doubt
    return {
        "result": result,
        "doubt": doubt,
        "candidates": candidates,
        "seen": actions.result_under(result.claimed_id),
        "suggested": fitting[0] if clear else None,
    }


def _card_to_check(listed: MatchToCheck) -> dict[str, Any]:
    return {
        "listed": listed,
        "match": Match.objects.filter(external_id=listed.match_id).first(),
        "lobby": Lobby.objects.filter(external_id=listed.match_id).first(),
        "changes": changes_due(listed.match_id),
        "edits": edits_of_sides(listed.match_id),
    }


class HeldResults(Page):
    template_name = "inbox/held.html"

    def content(self) -> dict[str, Any]:
        held = delivery.held_results().select_related("server").order_by("played_at", "pk")
        page = Paginator(held, HELD_PER_PAGE).get_page(self.request.GET.get("page"))
        return {"page": page, "cards": [_held_card(result) for result in page], **_tab_counts()}


class MatchesToCheck(Page):
    template_name = "inbox/to_check.html"

    def content(self) -> dict[str, Any]:
        page = Paginator(matches_to_check(), HELD_PER_PAGE).get_page(self.request.GET.get("page"))
        return {"page": page, "cards": [_card_to_check(listed) for listed in page], **_tab_counts()}


class ResultList(ListPage):
    template_name = "inbox/results.html"
    table_class = ResultTable
    filterset_class = ResultFilter
    export_name = "results"
    slow_filters, slow_sorts = ("rated",), ("mode",)
    most_tried = 2500  # Whether it is rated takes two lookups.

    def rows(self) -> QuerySet[ReceivedResult]:
        return ReceivedResult.objects.select_related("server").defer("body", "record")

    def content(self) -> dict[str, Any]:
        return super().content() | _tab_counts()


class LobbyList(ListPage):
    template_name = "inbox/lobbies.html"
    table_class = LobbyTable
    filterset_class = LobbyFilter
    export_name = "lobbies"
    slow_filters, slow_sorts = ("state",), ("mode",)

    def rows(self) -> QuerySet[Lobby]:
        return delivery.lobbies_with_state().select_related("server")

    def content(self) -> dict[str, Any]:
        return super().content() | _tab_counts()


class ResultPage(Page):
    template_name = "inbox/result.html"

    def content(self) -> dict[str, Any]:
        result = get_object_or_404(ReceivedResult, pk=self.kwargs["pk"])
        return {
            "result": result,
            "badge": status_badge(result),
            "match": Match.objects.filter(external_id=result.filed_under).first(),
            "homes": actions.better_homes(result),
            "original": result.mended_from.order_by("pk").first(),
            "card": _held_card(result) if result.status == ReceivedResult.Status.HELD else None,
        }


class MendResult(FormPage):
    template_name = "inbox/mend.html"
    form_class = MendForm

    @cached_property
    def result(self) -> ReceivedResult:
        return get_object_or_404(ReceivedResult, pk=self.kwargs["pk"])

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if self.result.status != ReceivedResult.Status.HELD:
            messages.error(request, f"{self.result} is not held, so there is nothing to mend.")
            return redirect(self.result)
        return super().get(request, *args, **kwargs)

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"result": self.result}

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(doubt=doubt_about(self.result), **kwargs)

    def submit(self, form: MendForm) -> HttpResponse:
        mended = mend_result(self.actor, self.result, form.body(), form.changed_data)
        if mended.filed_under:
            messages.success(self.request, f"Mended. It is filed under {mended.filed_under}.")
        else:
            messages.warning(self.request, "Mended, but it does not count yet.")
        return redirect(mended)


class LobbyPage(Page):
    template_name = "inbox/lobby.html"

    def content(self) -> dict[str, Any]:
        lobby = get_object_or_404(Lobby, pk=self.kwargs["pk"])
        record, controls = latest_record(lobby), controls_of(lobby, self.user)
        places = controls["game"].places
        players = players_by_key([place.player for place in places])
        return controls | {
            "places": [place._asdict() | {"player": players[place.player]} for place in places],
            "strays": actions.strays_that_fit(lobby),
            "balancing": review_record(record) if record else None,
        }


class InboxAction(Action):
    """Acts on the one row whose button was pressed, or else on every ticked row."""

    fallback = "inbox:held"

    def perform(self) -> HttpResponse:
        sent = self.request.POST
        action, _, only = sent.get("action", "").partition(":")
        keys = _keys([only] if only else sent.getlist("chosen"))
        match action:
            case "file":
                choices = {key: sent.get(f"target-{key}", "").replace("\x00", "") for key in keys}
                seen = {key: sent[f"seen-{key}"] for key in keys if f"seen-{key}" in sent}
                actions.file_results(self.actor, choices, seen)
                return self._done(f"Filed {counted(len(keys), 'result')}.")
            case "move":
                moved = actions.move_result(self.actor, min(keys), sent.get("target", "").replace("\x00", ""))
                return self._done(
                    f"{moved} is now filed under {moved.filed_under}.", moved.get_absolute_url()
                )
            case "discard":
                actions.discard_results(self.actor, keys)
                return self._done(f"Discarded {counted(len(keys), 'result')}. It is under Can be undone.")
            case "undo":
                actions.undo_results(self.actor, keys)
                return self._done(f"Put back {counted(len(keys), 'result')}.")
            case "write-off" | "expect":
                actions.write_off_lobbies(self.actor, keys, written_off=action == "write-off")
                return self._done(f"Updated {counted(len(keys), 'lobby', 'lobbies')}.", "inbox:lobbies")
        raise Refusal("Choose what to do.")

    def _done(self, message: str, page: str = "inbox:held") -> HttpResponse:
        messages.success(self.request, message)
        return redirect(page)


def _keys(sent: list[str]) -> set[int]:
    if not sent or not all(key.isdecimal() and len(key) < 19 for key in sent):
        raise Refusal("Tick at least one row first.")
    return set(map(int, sent))
