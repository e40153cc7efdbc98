from typing import Any

import django_filters as filters
import django_tables2 as tables
from django import forms
from django.db.models import QuerySet
from django.utils.html import format_html, format_html_join

from elefrac_admin import wording
from elefrac_admin.web import markup
from elefrac_admin.web.filters import RoundedFilter, YesNoFilter
from elefrac_admin.web.paging import MOST_COUNTED
from elefrac_admin.web.tables import (
    NOT_ON_PHONES,
    PROSE,
    WRAPPING,
    NumberColumn,
    PercentColumn,
    Table,
)
from matchmaking.core.makers import MAKER_CHOICES, Maker
from matchmaking.core.warnings import Concern
from matchmaking.lobbies.makers import made_by
from matchmaking.models import MatchWarning
from ratings.core.eligibility import Unrated
from ratings.core.records import SIDES
from ratings.ledger.glossary import TERMS
from ratings.ledger.tables import PlayedColumn, PlayedFilter
from ratings.models import Generation, Match, Participant, Player, all_mode_choices
from ratings.modes.forms import ModeSelect

NAMES_SHOWN = 2


class MatchTable(Table):
    played_at = PlayedColumn("Played", "played", order_by="played_at", linkify=True)
    match_id = tables.Column("Match", "external_id", attrs=NOT_ON_PHONES)
    mode = tables.Column(attrs=WRAPPING)
    players = tables.Column(orderable=False, empty_values=(), exclude_from_export=True, attrs=PROSE)
    winner = tables.Column("Result")
    gap = NumberColumn(hint=TERMS["gap"])
    win_chance = PercentColumn("Chance", order_by="stored_chance", hint=TERMS["chance"])
    unrated = tables.Column("Notes", orderable=False, empty_values=(), attrs=WRAPPING)
    warnings = tables.Column(visible=False, orderable=False)
    # The page shows these in other columns.
    team_1_score, team_2_score, map, duration = (
        tables.Column(visible=False, orderable=False) for _ in range(4)
    )

    class Meta(Table.Meta):
        order_by = "-played_at"

    def value_played_at(self, record: Match) -> object:
        return record.played.known

    def render_players(self, record: Match) -> str:
        everyone = list(record.participants.all())
        side_1, side_2 = ([line for line in everyone if line.team == team] for team in SIDES)
        if not (side_1 and side_2):
            humans = [line for line in everyone if line.player_id]
            return format_html("<b>{}</b> {}", wording.counted(len(humans), "player"), _names(humans))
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
            return markup.badge("Waiting for a replay", "accent")
        if record.unrated:
            return markup.badge(Unrated(record.unrated).label)
        return format_html_join(
            " ", "{}", ([markup.badge(w.get_concern_display(), "warn")] for w in record.warnings)
        )


def _names(lines: list[Participant]) -> str:
    others = len(lines) - NAMES_SHOWN
    return ", ".join(map(str, lines[:NAMES_SHOWN])) + (f" +{others}" if others > 0 else "")


ANY = "any"


class MatchFilter(filters.FilterSet):
    player = filters.CharFilter(label="Player's name or id", method="with_name")
    player_key = filters.ModelChoiceFilter(
        label="Player", queryset=Player.objects.all(), method="with_player", widget=forms.HiddenInput
    )
    mode = filters.ChoiceFilter(label="Mode", choices=all_mode_choices, widget=ModeSelect)
    since = PlayedFilter("played_at", "gte", label="From")
    until = PlayedFilter("played_at", "lte", label="To")
    min_gap = RoundedFilter("gap", "gte", label="Gap from")
    max_gap = RoundedFilter("gap", "lte", label="Gap to")
    map = filters.CharFilter("map", "icontains", label="Map")
    min_margin = filters.NumberFilter("margin", "gte", label="Score margin from")
    max_margin = filters.NumberFilter("margin", "lte", label="Score margin to")
    min_duration = filters.NumberFilter("duration", "gte", label="Seconds from")
    max_duration = filters.NumberFilter("duration", "lte", label="Seconds to")
    warning = filters.ChoiceFilter(
        label="Warning",
        choices=[(ANY, "Any warning"), *((concern.value, concern.label) for concern in Concern)],
        method="with_warning",
        empty_label="With or without",
    )
    maker = filters.ChoiceFilter(label="Sides made by", choices=MAKER_CHOICES, method="with_maker")
    rated = YesNoFilter(label="Rated", method="rated_or_not")
    reason = filters.ChoiceFilter(
        "unrated", label="Not rated because", choices=[(r.value, r.label) for r in Unrated]
    )

    def filter_queryset(self, queryset: QuerySet[Match]) -> QuerySet[Match]:
        """Wide gaps are rare. To list them in order, PostgreSQL would go through nearly every match."""
        matches = super().filter_queryset(queryset)
        if self.form.cleaned_data.get("min_gap") is None:
            return matches
        keys = list(matches.order_by().values_list("pk", flat=True)[: MOST_COUNTED + 1])
        return queryset.filter(pk__among=keys) if len(keys) <= MOST_COUNTED else matches

    def with_name(self, matches: QuerySet[Match], name: str, text: str) -> QuerySet[Match]:
        return matches.filter(
            pk__in=Participant.objects.filter(player__in=Player.objects.matching(text)).values("match")
        )

    def with_player(self, matches: QuerySet[Match], name: str, player: Player) -> QuerySet[Match]:
        return matches.filter(pk__in=player.appearances.values("match"))

    def with_warning(self, matches: QuerySet[Match], name: str, concern: str) -> QuerySet[Match]:
        warnings = MatchWarning.objects.filter(generation=Generation.live())
        return matches.filter(
            pk__in=(warnings if concern == ANY else warnings.filter(concern=concern)).values("match")
        )

    def with_maker(self, matches: QuerySet[Match], name: str, maker: str) -> QuerySet[Match]:
        return made_by(matches, Maker(maker))

    def rated_or_not(self, matches: QuerySet[Match], name: str, rated: bool) -> QuerySet[Match]:
        """A match that waits for a replay is neither."""
        return matches.filter(**{"unrated" if rated else "unrated__gt": ""})
