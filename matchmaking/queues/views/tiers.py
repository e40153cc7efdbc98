import re
from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from elefrac_admin.errors import Refusal
from elefrac_admin.staff.roles import Role
from elefrac_admin.web.lists import ListPage
from elefrac_admin.web.pages import Action
from elefrac_admin.wording import counted
from matchmaking.queues.tables import TierChangeTable, TierFilter, TierTable
from matchmaking.queues.tier_board import Board
from ratings.models import Generation, Player, TierChange
from ratings.players.tables import NameFilter
from ratings.players.tiers import set_tier


class TierBoard(ListPage):
    template_name = "queues/board.html"
    table_class = TierTable
    filterset_class = TierFilter

    def rows(self) -> QuerySet[Any]:
        self.board = Board(Generation.live())
        return self.board.rows

    def content(self) -> dict[str, Any]:
        return super().content() | {"disputed": self.board.disputed(), "sizes": self.board.sizes}


class TierHistory(ListPage):
    template_name = "queues/history.html"
    table_class = TierChangeTable
    filterset_class = NameFilter

    def rows(self) -> QuerySet[TierChange]:
        return TierChange.objects.select_related("player", "user")


class SaveTiers(Action):
    """Saves the rows of the board that were changed."""

    role_to_view = role_to_change = Role.MODERATOR

    def perform(self) -> HttpResponse:
        sent, saved = self.request.POST, 0
        fields = (re.fullmatch(r"tier-([0-9]{1,18})", name) for name in sent)
        keys = [int(field[1]) for field in fields if field]
        for player in Player.objects.filter(pk__in=keys):
            tier, seen = sent.get(f"tier-{player.pk}", ""), sent.get(f"seen-{player.pk}")
            if tier != seen:
                try:
                    set_tier(self.actor, player, tier, seen)
                    saved += 1
                except Refusal as refusal:
                    messages.error(self.request, str(refusal))
        messages.success(self.request, f"Saved {counted(saved, 'tier')}.")
        return redirect(reverse("queues:board", query=self.request.GET))


class SetTier(Action):
    """Sets one player's tier, for a script."""

    role_to_view = role_to_change = Role.MODERATOR
    fallback = "queues:board"

    def perform(self) -> HttpResponse:
        player, tier = get_object_or_404(Player, pk=self.kwargs["pk"]), self.request.POST.get("tier", "?")
        set_tier(self.actor, player, tier)
        messages.success(self.request, f"{player} is in tier {tier}." if tier else f"{player} has no tier.")
        return redirect(reverse("queues:board", query=self.request.GET))
