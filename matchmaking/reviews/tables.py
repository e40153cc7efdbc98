from typing import Any

import django_tables2 as tables
from django.utils.html import format_html, format_html_join

from elefrac_admin.web import formats
from elefrac_admin.web.tables import (
    NOT_ON_PHONES,
    PROSE,
    WRAPPING,
    NumberColumn,
    PercentColumn,
    Table,
    TimeColumn,
)
from ratings.core.eligibility import Unrated
from ratings.core.records import SIDES
from ratings.glossary import TERMS
from ratings.models import Match, Participant

NAMES_SHOWN = 2


class MatchTable(Table):
    played_at = TimeColumn("Played", linkify=True)
    match_id = tables.Column("Match", "external_id", attrs=NOT_ON_PHONES)
    mode = tables.Column(attrs=WRAPPING)
    players = tables.Column(orderable=False, empty_values=(), exclude_from_export=True, attrs=PROSE)
    winner = tables.Column("Result")
    gap = NumberColumn(hint=TERMS["gap"])
    win_chance = PercentColumn("Chance", hint=TERMS["chance"])
    unrated = tables.Column("Notes", orderable=False, empty_values=(), attrs=WRAPPING)
    warnings = tables.Column(visible=False, orderable=False)
    # The page shows these in other columns.
    team_1_score, team_2_score, map, duration = (
        tables.Column(visible=False, orderable=False) for _ in range(4)
    )

    class Meta(Table.Meta):
        order_by = "-played_at"

    def render_players(self, record: Match) -> str:
        everyone = list(record.participants.all())
        side_1, side_2 = ([line for line in everyone if line.team == team] for team in SIDES)
        if not (side_1 and side_2):
            humans = [line for line in everyone if line.player_id]
            return format_html("<b>{}</b> {}", formats.counted(len(humans), "player"), _names(humans))
        sizes = (sum(line.player_id is not None for line in side) for side in (side_1, side_2))
        return format_html(
            '<b>{}v{}</b> {} <br><span class="muted">vs</span> {}', *sizes, _names(side_1), _names(side_2)
        )

    def render_mode(self, record: Match) -> str:
        return format_html('{} <small class="muted">{}</small>', record.get_mode_display(), record.map)

    def render_winner(self, record: Match) -> str:
        return format_html('{} <span class="muted">{}</span>', record.get_winner_display(), record.score_line)

    def value_warnings(self, record: Any) -> str:
        return " ".join(sorted(warning.concern for warning in record.warnings))

    def render_unrated(self, record: Any) -> str:
        if record.unrated is None:
            return formats.badge("Waiting for a replay", "accent")
        if record.unrated:
            return formats.badge(Unrated(record.unrated).label)
        return format_html_join(
            " ", "{}", ([formats.badge(w.get_concern_display(), "warn")] for w in record.warnings)
        )


def _names(lines: list[Participant]) -> str:
    others = len(lines) - NAMES_SHOWN
    return ", ".join(map(str, lines[:NAMES_SHOWN])) + (f" +{others}" if others > 0 else "")
