from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import django_filters as filters
import django_tables2 as tables
from django.db.models import QuerySet
from django.utils.html import format_html

from elefrac_admin import wording
from elefrac_admin.web import markup
from elefrac_admin.web.filters import RoundedFilter, YesNoFilter
from elefrac_admin.web.tables import (
    NOT_ON_PHONES,
    CountColumn,
    ExplainedColumn,
    NumberColumn,
    Table,
    TimeColumn,
)
from ratings.ledger.glossary import TERMS
from ratings.ledger.tables import PlayedFilter, played_time
from ratings.models import Generation, Player, PlayerRating, mode_label
from ratings.players.last_played import last_played


def found_as(player: Player, sought: str) -> str:
    name = player.other_name_matching(sought) if sought else ""
    return format_html(' <small class="muted">once called {}</small>', name) if name else ""


class PlayerColumn(tables.Column):
    """Links to a row's `player`, and says when the page's search found them by a past name."""

    def __init__(self, address: Callable[[Any], str] = lambda row: row.player.get_absolute_url()) -> None:
        super().__init__("Player", "player__name")
        self._address = address

    def render(self, record: Any, table: Table) -> str:
        player, sought = record.player, table.request.GET.get("q", "").strip()
        return format_html('<a href="{}">{}</a>{}', self._address(record), player, found_as(player, sought))


class PlayerTable(Table):
    player_name = PlayerColumn()
    player_id = tables.Column("Id", "player__external_id", attrs=NOT_ON_PHONES)
    rating = NumberColumn()
    rd = NumberColumn("RD", "listed_rd", hint=TERMS["rd"])
    matches = CountColumn(hint="Rated matches only.")
    provisional = ExplainedColumn("Status", hint=TERMS["provisional"])
    last_played = TimeColumn("Last played", "last_played_at")
    # The page shows it beside the rating.
    mode = tables.Column(accessor="pool", visible=False, orderable=False)

    class Meta(Table.Meta):
        order_by = "-rating"

    def export(self) -> Iterator[Sequence[object]]:
        self.columns["mode"].column.exclude_from_export = not Generation.live().model.rates_per_mode
        return super().export()

    def complete(self, records: list[Any]) -> None:
        self._last_played = last_played(records)

    def render_last_played(self, record: PlayerRating) -> str:
        return played_time(self._last_played[record.player_id])

    def value_last_played(self, record: PlayerRating) -> object:
        played = self._last_played.get(record.player_id)
        return played and played.known

    def render_rating(self, record: PlayerRating) -> str:
        rating = wording.number(record.rating)
        if not record.pool:
            return rating
        return format_html('<small class="muted">{}</small> {}', mode_label(record.pool), rating)

    @cached_property
    def _matches_needed(self) -> int:
        return Generation.live().rules.provisional_matches

    def render_provisional(self, record: Any) -> str:
        if not record.provisional:
            return "Established"
        return markup.badge(f"provisional {record.matches}/{self._matches_needed}", "warn")


class NameFilter(filters.FilterSet):
    """Searches any rows that have a `player`."""

    q = filters.CharFilter(label="Player's name or id", method="search")

    def search(self, rows: QuerySet[Any], name: str, text: str) -> QuerySet[Any]:
        return rows.filter(player__in=Player.objects.matching(text))


class PlayerFilter(NameFilter):
    provisional = YesNoFilter(label="Provisional")
    min_rating = RoundedFilter("rating", "gte", label="Rating from")
    max_rating = RoundedFilter("rating", "lte", label="Rating to")
    min_rd = RoundedFilter("listed_rd", "gte", label="RD from")
    max_rd = RoundedFilter("listed_rd", "lte", label="RD to")
    min_matches = filters.NumberFilter("matches", "gte", label="Matches from")
    max_matches = filters.NumberFilter("matches", "lte", label="Matches to")
    played_since = PlayedFilter("last_played_at", "gte", on="last_played_on", label="Last played from")
    played_until = PlayedFilter("last_played_at", "lte", on="last_played_on", label="Last played to")
