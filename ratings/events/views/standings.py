"""The pages that show event points: a season's table, a period's factions and one event."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property
from typing import Any, TypeVar

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from elefrac_admin.audit.services import audit
from elefrac_admin.tablefile.writing import csv_lines
from elefrac_admin.web.lists import csv_download
from elefrac_admin.web.pages import Page
from ratings.core.event_points import size_multiplier
from ratings.events.calendar import Calendar, latest_event_day
from ratings.events.charts import win_rate_chart
from ratings.events.factions import ENOUGH_GAMES, rates_in
from ratings.events.forms import ViewpointForm
from ratings.events.scores import Placing, SeasonLine, event_table, export_rows, season_table
from ratings.events.tables import AdjustedTable, FactionTable, RawTable, SeasonTable
from ratings.models import Event, Player

FACTIONS_PER_PAGE = 100
EVENTS_ON_A_PLAYERS_PAGE = 8

Line = TypeVar("Line", Placing, SeasonLine)


class StandingsPage(Page):
    @cached_property
    def asked(self) -> dict[str, Any]:
        form = ViewpointForm(self.request.GET)
        if not form.is_valid():
            raise Http404
        return form.cleaned_data

    @cached_property
    def day(self) -> date:
        return self.asked["on"] or latest_event_day()

    def searched(self, lines: Sequence[Line]) -> list[Line]:
        """Picks the standings of the players asked for, who keep their places."""
        if not self.asked["q"]:
            return list(lines)
        found = set(Player.objects.matching(self.asked["q"]).values_list("pk", flat=True))
        return [line for line in lines if line.person.key in found]


class SeasonTablePage(StandingsPage):
    template_name = "events/season_table.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if request.GET.get("export") != "csv":
            return super().get(request, *args, **kwargs)
        rows = export_rows(self.day)
        audit(self.actor, "Exported a list", detail="event points")
        return csv_download("event-points.csv", csv_lines(rows))

    def content(self) -> dict[str, Any]:
        calendar = Calendar()
        season = calendar.season_on(self.day)
        lines = season_table(season, calendar)
        return {
            "season": season,
            "seasons": calendar.seasons(self.day),
            "provisional": not all(period.locked_at for period in calendar.periods_of(season)),
            "players": len(lines),
            "events": Event.objects.counting().filter(date__range=season.span).count(),
            "table": SeasonTable(self.searched(lines)).for_request(self.request),
        }


class FactionsPage(StandingsPage):
    template_name = "events/factions.html"

    def content(self) -> dict[str, Any]:
        calendar = Calendar()
        [rates] = rates_in([calendar.period_on(self.day)])
        factions, seasons = rates.factions, calendar.seasons(self.day)
        return {
            "rates": rates,
            "period": rates.period,
            "season": rates.period.season,
            "periods": [period for season in seasons for period in calendar.periods_of(season)],
            "small_samples": sum(faction.is_small_sample for faction in factions),
            "enough": ENOUGH_GAMES,
            "chart": win_rate_chart(factions),
            "table": FactionTable(factions).for_request(self.request, FACTIONS_PER_PAGE),
        }


class EventPage(StandingsPage):
    template_name = "events/event.html"

    def content(self) -> dict[str, Any]:
        event = get_object_or_404(Event, pk=self.kwargs["pk"])
        [rates] = rates_in([Calendar().period_on(event.date)])
        placings = event_table(event, rates)
        size, shown = event.players or len(placings), self.searched(placings)
        factions = {placing.score.faction.name: placing.score.faction for placing in placings}
        return {
            "event": event,
            "period": rates.period,
            "season": rates.period.season,
            "size": size,
            "results": len(placings),
            "multiplier": float(size_multiplier(size, rates.rules)),
            "small_samples": sorted(name for name, faction in factions.items() if faction.is_small_sample),
            "enough": ENOUGH_GAMES,
            # Both tables turn their pages together.
            "raw": RawTable(sorted(shown, key=lambda placing: placing.raw_place)).for_request(self.request),
            "adjusted": AdjustedTable(shown).for_request(self.request),
            "versions": event.versions.order_by("-pk"),
        }


def latest_placings(player: Player) -> list[Placing]:
    """Returns what `events/player.html` shows."""
    entered = Event.objects.counting().filter(results__account__in=[player, *player.aliases.all()])
    events = list(entered.distinct().order_by("-date", "key")[:EVENTS_ON_A_PLAYERS_PAGE])
    if not events:
        return []
    calendar = Calendar()
    in_time_order = {period.span: period for period in (calendar.period_on(e.date) for e in reversed(events))}
    rates = {own.period.span: own for own in rates_in(list(in_time_order.values()))}
    return [
        placing
        for event in events
        for placing in event_table(event, rates[calendar.period_on(event.date).span])
        if placing.person.key == player.pk
    ]
