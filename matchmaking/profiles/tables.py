from typing import Any

import django_tables2 as tables

from elefrac_admin import wording
from elefrac_admin.web import markup
from elefrac_admin.web.tables import (
    NOT_ON_PHONES,
    ChangeColumn,
    NumberColumn,
    Table,
)
from ratings.core.records import ScoreTerms
from ratings.ledger.glossary import TERMS
from ratings.ledger.reading import score_terms_of
from ratings.ledger.tables import PlayedColumn
from ratings.models import Correction, Generation, Match
from ratings.modes.tables import ModeColumn
from ratings.players.history import AdjustmentLine, MatchLine


def _source_of(record: Any) -> str:
    source = record.correction if isinstance(record, AdjustmentLine) else Match(pk=record.match)
    return source.get_absolute_url()


class LedgerTable(Table):
    number = NumberColumn("#", on_phones=False, orderable=True)
    played_at = PlayedColumn("Played", "played", linkify=_source_of, order_by="number", orderable=True)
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
        return markup.change(points, 2)

    def render_for_own_score(self, record: Any) -> str:
        points = self._terms_of(record).for_own_score if isinstance(record, MatchLine) else None
        return markup.change(points, 2)

    def render_bonus(self, record: MatchLine) -> str:
        terms = self._terms_of(record)
        return markup.change(record.bonus - terms.for_margin - terms.for_own_score, 2)

    def _terms_of(self, line: MatchLine) -> ScoreTerms:
        return self._score_terms.get(line.match, {}).get(self._player, ScoreTerms())

    def render_number(self, record: Any) -> str:
        return wording.BLANK if isinstance(record, AdjustmentLine) else str(record.number)

    def render_score(self, record: Any) -> str:
        if isinstance(record, AdjustmentLine):
            is_carried = record.correction.kind == Correction.Kind.CARRY
            return markup.badge("Carried over" if is_carried else "Adjusted by hand", "accent")
        return record.result
