from functools import cached_property
from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from elefrac_admin.staff.roles import Role
from elefrac_admin.web.editing import EditPage
from elefrac_admin.web.lists import ListPage
from ratings.ledger.generations import RATINGS_LOCK
from ratings.models import Generation, Player, PlayerRating
from ratings.players.forms import RenameForm
from ratings.players.last_played import with_last_day
from ratings.players.renaming import rename_player, restore_reported_name
from ratings.players.tables import PlayerFilter, PlayerTable


class PlayerList(ListPage):
    template_name = "players/list.html"
    table_class = PlayerTable
    filterset_class = PlayerFilter
    export_name = "players"

    def rows(self) -> QuerySet[PlayerRating]:
        live = Generation.live()
        ratings = PlayerRating.objects.filter(generation=live).select_related("player")
        # An export reads every player, and these would take a third of its time.
        return with_last_day(ratings).defer("origin_record", "ledger_ends", "rated_at", "first_rated_at")


class RenamePlayer(EditPage):
    role_to_view = role_to_change = Role.MODERATOR
    form_class = RenameForm
    lock = RATINGS_LOCK

    @cached_property
    def player(self) -> Player:
        return get_object_or_404(Player, pk=self.kwargs["pk"])

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"player": self.player}

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(title=f"Rename {self.player}", **kwargs)

    def submit(self, form: RenameForm) -> HttpResponse:
        if name := form.cleaned_data["name"]:
            rename_player(self.actor, self.player, name)
            messages.success(self.request, "The name is saved.")
        else:
            restore_reported_name(self.actor, self.player)
            messages.success(self.request, "They go by the name that is reported.")
        return redirect(self.player)
