from functools import cached_property
from typing import Any

import django_tables2 as tables
from django.utils.html import format_html

from elefrac_admin.web import formats
from elefrac_admin.web.tables import (
    NOT_ON_PHONES,
    ChangeColumn,
    CountColumn,
    ExplainedColumn,
    NumberColumn,
    Table,
    TimeColumn,
)
from ratings.glossary import TERMS
from ratings.models import Correction, Generation, Match, Player, PlayerRating, mode_label
from ratings.services.players.history import AdjustmentLine


def found_as(player: Player, sought: str) -> str:
    name = player.other_name_matching(sought) if sought else ""
    return format_html(' <small class="muted">once called {}</small>', name) if name else ""


class ModeColumn(tables.Column):
    def render(self, value: str) -> str:
        return mode_label(value)


class PlayerColumn(tables.Column):
    """It fits any rows that have a `player`. It says when the page's search found them by a past name."""

    def __init__(self) -> None:
        super().__init__("Player", "player__name")

    def render(self, record: Any, table: Table) -> str:
        player, sought = record.player, table.request.GET.get("q", "").strip()
        return format_html(
            '<a href="{}">{}</a>{}', player.get_absolute_url(), player, found_as(player, sought)
        )


class PlayerTable(Table):
    player_name = PlayerColumn()
    player_id = tables.Column("Id", "player__external_id", attrs=NOT_ON_PHONES)
    rating = NumberColumn()
    rd = NumberColumn("RD", "listed_rd", hint=TERMS["rd"])
    matches = CountColumn(hint="Rated matches only.")
    provisional = ExplainedColumn("Status", hint=TERMS["provisional"])
    last_played = TimeColumn("Last played", "last_played_at")

    class Meta(Table.Meta):
        order_by = "-rating"

    def render_rating(self, record: PlayerRating) -> str:
        if not record.pool:
            return formats.number(record.rating)
        return format_html(
            '<small class="muted">{}</small> {}', mode_label(record.pool), formats.number(record.rating)
        )

    @cached_property
    def _matches_needed(self) -> int:
        return Generation.live().rules.provisional_matches

    def render_provisional(self, record: Any) -> str:
        if not record.provisional:
            return "Established"
        return formats.badge(f"provisional {record.matches}/{self._matches_needed}", "warn")


def _source_of(record: Any) -> str:
    source = record.correction if isinstance(record, AdjustmentLine) else Match(pk=record.match)
    return source.get_absolute_url()


class LedgerTable(Table):
    number = NumberColumn("#", on_phones=False, orderable=True)
    played_at = TimeColumn("Played", linkify=_source_of, order_by="number", orderable=True)
    mode = ModeColumn(attrs=NOT_ON_PHONES)
    score = tables.Column("Result", empty_values=())
    rating_before = NumberColumn("Before", places=2, on_phones=False)
    expected = NumberColumn(places=2, hint=TERMS["expected"], on_phones=False)
    glicko_change = ChangeColumn("For result", places=2, hint=TERMS["glicko"])
    bonus = ChangeColumn(places=2, hint=TERMS["bonus"])
    weight = NumberColumn(places=2, hint=TERMS["weight"])
    growth = ChangeColumn("Catch-up", places=2, hint=TERMS["growth"])
    change = ChangeColumn(places=2, orderable=False)
    rating_after = NumberColumn("After", places=2)
    rd_after = NumberColumn("RD", hint=TERMS["rd"])

    class Meta(Table.Meta):
        order_by = "-number"
        orderable = False

    def render_number(self, record: Any) -> str:
        return formats.BLANK if isinstance(record, AdjustmentLine) else str(record.number)

    def render_score(self, record: Any) -> str:
        if isinstance(record, AdjustmentLine):
            return formats.badge(
                "Carried over" if record.correction.kind == Correction.Kind.CARRY else "Adjusted by hand",
                "accent",
            )
        return {1.0: "Win", 0.0: "Loss"}.get(record.score, "Draw")
