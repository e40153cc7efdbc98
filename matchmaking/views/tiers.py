from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from elefrac_admin.staff.roles import Role
from elefrac_admin.web.lists import ListPage
from elefrac_admin.web.pages import Action
from matchmaking.filters.pickups import TierFilter
from matchmaking.services.tier_board import Board
from matchmaking.tables.pickups import TierChangeTable, TierTable
from ratings.filters.players import NameFilter
from ratings.models import Generation, Player, TierChange
from ratings.services.tiers import set_tier


class TierBoard(ListPage):
    template_name = "pickups/board.html"
    table_class = TierTable
    filterset_class = TierFilter

    def rows(self) -> QuerySet[Any]:
        self.board = Board(Generation.live())
        return self.board.rows

    def content(self) -> dict[str, Any]:
        return super().content() | {"disputed": self.board.disputed(), "sizes": self.board.sizes}


class TierHistory(ListPage):
    template_name = "pickups/history.html"
    table_class = TierChangeTable
    filterset_class = NameFilter

    def rows(self) -> QuerySet[TierChange]:
        return TierChange.objects.select_related("player", "user")


class SetTier(Action):
    role_to_view = role_to_change = Role.MODERATOR
    fallback = "pickups:board"

    def perform(self) -> HttpResponse:
        player, tier = get_object_or_404(Player, pk=self.kwargs["pk"]), self.request.POST.get("tier", "?")
        set_tier(self.actor, player, tier)
        messages.success(self.request, f"{player} is in tier {tier}." if tier else f"{player} has no tier.")
        return redirect(reverse("pickups:board", query=self.request.GET))
