from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.db.models import Avg, Count, Max, QuerySet, Sum
from django.shortcuts import get_object_or_404

from elefrac_admin.db.sorting import Caseless
from elefrac_admin.names import storable
from elefrac_admin.web.lists import ListPage
from elefrac_admin.web.pages import Page
from elefrac_admin.web.tables import ROWS_PER_PAGE
from matchmaking.core.queue_wave import Band
from matchmaking.core.queue_wave.comparison import TIMERS, Traffic, compare
from matchmaking.lobbies.game import Game, game_of, state_in_sql
from matchmaking.models import Party, Wave, WaveLobby
from matchmaking.waves.charts import spread_chart
from matchmaking.waves.forms import TrafficForm
from matchmaking.waves.tables import WaveFilter, WaveLobbyTable, WaveTable
from ratings.models import Player
from ratings.players.identities import with_aliases

FOUND = 10


class Found(NamedTuple):
    player: Player
    place: WaveLobby | None = None
    game: Game | None = None
    side: int | None = None
    why_waited: str = ""


class WaveList(ListPage):
    template_name = "waves/list.html"
    table_class = WaveTable
    filterset_class = WaveFilter

    def rows(self) -> QuerySet[Wave]:
        return Wave.objects.defer("queue").select_related("server")


class WavePage(Page):
    template_name = "waves/wave.html"

    def content(self) -> dict[str, Any]:
        wave = get_object_or_404(Wave.objects.select_related("server"), pk=self.kwargs["pk"])
        count, gap = Count("pk"), Avg("gap")
        bands = wave.lobbies.values("band").annotate(count=count, mean_gap=gap, moved=Sum("moved_up"))
        shapes = wave.lobbies.values("shapes", "mirrored").annotate(count=count, mean_gap=gap)

        waiting = [(place, ticket) for place, ticket in enumerate(wave.tickets, 1) if ticket.wait]
        page = Paginator(waiting, ROWS_PER_PAGE).get_page(self.request.GET.get("waiting"))
        players = Player.with_hidden.in_bulk([account for _, ticket in page for account in ticket.accounts])
        sought = storable(self.request.GET.get("player", "").strip())
        lobbies = wave.lobbies.select_related("lobby").annotate(state=state_in_sql("lobby__"))
        return {
            "wave": wave,
            "widest_gap": wave.lobbies.aggregate(widest=Max("gap"))["widest"],
            "bands": [(wave.rules.label(Band(row["band"])), row) for row in bands.order_by("band")],
            "shapes": shapes.order_by("-count", "shapes"),
            "table": WaveLobbyTable(lobbies).for_request(self.request),
            "waiting_page": page,
            "waiting": [(place, [players[key] for key in t.accounts], t.reason) for place, t in page],
            "sought": sought,
            "found": self._found(wave, sought) if sought else [],
        }

    def _found(self, wave: Wave, sought: str) -> list[Found]:
        """Says where each player who fits the search is now, or else why they waited."""
        tickets = {account: ticket for ticket in wave.tickets for account in ticket.accounts}
        fitting = with_aliases(Player.objects.matching(sought))
        seated = Party.objects.filter(lobby__in_wave__wave=wave, members__in=Player.objects.filter(fitting))
        seats = dict(seated.values_list("members", "lobby__in_wave__number"))
        found = []
        for player in Player.objects.filter(fitting, pk__among={*tickets, *seats}).order_by(Caseless("name"))[
            :FOUND
        ]:
            ticket = tickets.get(player.pk)
            if number := seats.get(player.pk) or (ticket and ticket.lobby):
                place = wave.lobbies.select_related("lobby").get(number=number)
                game = game_of(place.lobby)
                found.append(Found(player, place, game, game.side_of(player.person_key)))
            elif ticket:
                found.append(Found(player, why_waited=ticket.reason))
        return found


class ComparisonPage(Page):
    template_name = "waves/comparison.html"

    def content(self) -> dict[str, Any]:
        form = TrafficForm(Traffic()._asdict() | self.request.GET.dict())
        if not form.is_valid():
            return {"form": form}
        waves, first_come = compare(Traffic(**form.cleaned_data))
        return {
            "form": form,
            "timers": TIMERS,
            "methods": [waves.figures(), first_come.figures()],
            "gap_chart": spread_chart("Simulated lobbies by gap", "Gap", waves.gaps, first_come.gaps),
            "level_chart": spread_chart(
                "Simulated lobbies by level spread",
                "Level spread",
                waves.level_spreads,
                first_come.level_spreads,
            ),
        }
