from fractions import Fraction
from typing import Any

import django_filters as filters
import django_tables2 as tables
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.html import format_html

from elefrac_admin import wording
from elefrac_admin.web import markup
from elefrac_admin.web.fields import DayField
from elefrac_admin.web.filters import YesNoFilter
from elefrac_admin.web.tables import (
    NOT_ON_PHONES,
    ChangeColumn,
    CountColumn,
    ExplainedColumn,
    NumberColumn,
    PercentColumn,
    Table,
)
from ratings.core.event_points import EventRules, size_multiplier
from ratings.core.event_reports import name_key
from ratings.core.scoring import Estimate
from ratings.events.factions import ENOUGH_GAMES, FactionRate
from ratings.events.scores import Placing
from ratings.models import Event

WHO = {"td": {"class": "who"}}
SNUG = {"th": {"class": "number snug"}, "td": {"class": "number"}}
RECORD_HINT = "Wins, draws and losses."


class PointsColumn(NumberColumn):
    def render(self, value: float | Fraction) -> str:
        return wording.number(float(value), self.places)


class EventTable(Table):
    name = tables.Column("Event", attrs=WHO)
    date = tables.Column(initial_sort_descending=True)
    size = CountColumn("Players")
    multiplier = NumberColumn(accessor="size", on_phones=False, exclude_from_export=True)
    entries = CountColumn("Results", on_phones=False)
    deleted = tables.Column(visible=False)

    class Meta(Table.Meta):
        order_by = "-date"

    def render_name(self, record: Event) -> str:
        state = markup.badge("deleted", "bad") if record.deleted else ""
        return format_html('<a href="{}">{}</a> {}', record.get_absolute_url(), record, state)

    def render_date(self, value: Any) -> str:
        return wording.day(value)

    def render_multiplier(self, value: int) -> str:
        return f"× {float(size_multiplier(value, EventRules())):.1f}"


class SeasonTable(Table):
    place = tables.Column("#", attrs=SNUG)
    # One column, so that the events have room on a phone.
    person = tables.TemplateColumn(
        template_name="events/player_scores.html", verbose_name="Player and events", attrs=WHO
    )
    points = NumberColumn(places=1)

    class Meta(Table.Meta):
        orderable = False


class _PlacingTable(Table):
    class Meta(Table.Meta):
        orderable = False

    def render_person(self, record: Placing) -> str:
        person, faction = record.person, record.score.faction
        address = reverse("profiles:player", args=[person.key])
        return format_html('<a href="{}">{}</a><small>{}</small>', address, person.name, faction.name)


class RawTable(_PlacingTable):
    raw_place = tables.Column("#", attrs=SNUG)
    person = tables.Column("Player", attrs=WHO)
    record = ExplainedColumn("W–D–L", "score__tally", hint=RECORD_HINT)
    won = PointsColumn("Wins", "score__tally__won", places=1, hint="A draw is half a win.")


class AdjustedTable(_PlacingTable):
    place = tables.Column("#", attrs=SNUG)
    person = tables.Column("Player", attrs=WHO)
    won = PointsColumn("Wins", "score__tally__won", places=1, on_phones=False)
    per_win = PointsColumn("Per win", "score__faction__points_per_win", places=1, on_phones=False)
    points = PointsColumn("Points", "score__points", places=1)
    places_gained = ChangeColumn("Move", hint="Places gained on the raw table.")


class FactionTable(Table):
    name = tables.Column("Faction", order_by="folded_name", attrs=WHO)
    games = CountColumn("Games", "tally__games")
    tally = ExplainedColumn("W–D–L", hint=RECORD_HINT, orderable=False, attrs=NOT_ON_PHONES)
    win_rate = PercentColumn("Win rate", places=1)
    estimate = tables.Column("95% interval", orderable=False, attrs=NOT_ON_PHONES)
    expected_wins = NumberColumn("Expected wins", places=2, on_phones=False)
    points_per_win = PointsColumn("Per win", places=1, hint="Points for a win, before the event's size.")

    def render_name(self, record: FactionRate) -> str:
        if not record.is_small_sample:
            return record.name
        caution = f"under {ENOUGH_GAMES} games" if record.tally.games else "rate assumed"
        return format_html("{} {}", record.name, markup.badge(caution, "warn"))

    def render_estimate(self, value: Estimate) -> str:
        return f"{wording.percent(value.low)} to {wording.percent(value.high)}"


class EventFilter(filters.FilterSet):
    q = filters.CharFilter(label="Name", method="search")
    deleted = YesNoFilter(label="Deleted")
    since = filters.DateFilter("date", "gte", label="From", widget=DayField.widget)
    until = filters.DateFilter("date", "lte", label="To", widget=DayField.widget)

    def search(self, events: QuerySet[Event], name: str, text: str) -> QuerySet[Event]:
        return events.filter(key__contains=name_key(text))
