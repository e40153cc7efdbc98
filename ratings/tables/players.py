from collections.abc import Callable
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
from ratings.core.records import ScoreTerms
from ratings.glossary import TERMS
from ratings.models import Correction, Generation, Match, Player, PlayerRating, mode_label
from ratings.services.ledger.reading import score_terms_of
from ratings.services.players.history import AdjustmentLine, MatchLine


def found_as(player: Player, sought: str) -> str:
    name = player.other_name_matching(sought) if sought else ""
    return format_html(' <small class="muted">once called {}</small>', name) if name else ""


class ModeColumn(tables.Column):
    def render(self, value: str) -> str:
        return mode_label(value)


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

    class Meta(Table.Meta):
        order_by = "-rating"

    def render_rating(self, record: PlayerRating) -> str:
        rating = formats.number(record.rating)
        if not record.pool:
            return rating
        return format_html('<small class="muted">{}</small> {}', mode_label(record.pool), rating)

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
    for_result = ChangeColumn("For result", places=2, hint=TERMS["for_result"], on_phones=False)
    for_margin = ChangeColumn("Margin", places=2, hint=TERMS["for_margin"], on_phones=False, empty_values=())
    for_own_score = ChangeColumn(
        "Own score", places=2, hint=TERMS["for_own_score"], on_phones=False, empty_values=()
    )
    bonus = ChangeColumn(places=2, hint=TERMS["bonus"], on_phones=False)
    weight = NumberColumn(places=2, hint=TERMS["weight"], on_phones=False)
    catch_up = ChangeColumn("Catch-up", places=2, hint=TERMS["catch_up"], on_phones=False)
    change = ChangeColumn(places=2, orderable=False)
    rating_after = NumberColumn("After", places=2)
    rd_after = NumberColumn("RD", hint=TERMS["rd"], on_phones=False)

    class Meta(Table.Meta):
        order_by = "-number"
        orderable = False

    def __init__(self, ledger: list[Any], live: Generation, player: int) -> None:
        unused = {"weight", "catch_up"} - live.model.ledger_terms
        if not live.model.reads_scores:
            unused.update(ScoreTerms._fields)
        super().__init__(ledger, exclude=unused)
        self._live, self._player = live, player

    def complete(self, records: list[Any]) -> None:
        matches = [line.match for line in records if isinstance(line, MatchLine)]
        self._score_terms = score_terms_of(self._live, matches)

    def render_for_margin(self, record: Any) -> str:
        points = self._terms_of(record).for_margin if isinstance(record, MatchLine) else None
        return formats.change(points, 2)

    def render_for_own_score(self, record: Any) -> str:
        points = self._terms_of(record).for_own_score if isinstance(record, MatchLine) else None
        return formats.change(points, 2)

    def render_bonus(self, record: MatchLine) -> str:
        terms = self._terms_of(record)
        return formats.change(record.bonus - terms.for_margin - terms.for_own_score, 2)

    def _terms_of(self, line: MatchLine) -> ScoreTerms:
        return self._score_terms.get(line.match, {}).get(self._player, ScoreTerms())

    def render_number(self, record: Any) -> str:
        return formats.BLANK if isinstance(record, AdjustmentLine) else str(record.number)

    def render_score(self, record: Any) -> str:
        if isinstance(record, AdjustmentLine):
            is_carried = record.correction.kind == Correction.Kind.CARRY
            return formats.badge("Carried over" if is_carried else "Adjusted by hand", "accent")
        return record.result
