import django_filters as filters
from django import forms
from django.db.models import QuerySet

from elefrac_admin.web.filters import DayFilter, YesNoFilter
from matchmaking.core.warnings import Concern
from matchmaking.models import MatchWarning
from ratings.core.eligibility import Unrated
from ratings.models import Generation, Match, Participant, Player, mode_choices

ANY = "any"


class MatchFilter(filters.FilterSet):
    player = filters.CharFilter(label="Player's name or id", method="with_name")
    player_key = filters.ModelChoiceFilter(
        label="Player", queryset=Player.objects.all(), method="with_player", widget=forms.HiddenInput
    )
    mode = filters.ChoiceFilter(label="Mode", choices=mode_choices)
    since = DayFilter("played_at", "gte", label="From")
    until = DayFilter("played_at", "lte", label="To")
    min_gap = filters.NumberFilter("gap", "gte", label="Gap from")
    max_gap = filters.NumberFilter("gap", "lte", label="Gap to")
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
    rated = YesNoFilter(label="Rated", method="rated_or_not")
    reason = filters.ChoiceFilter(
        "unrated", label="Not rated because", choices=[(r.value, r.label) for r in Unrated]
    )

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

    def rated_or_not(self, matches: QuerySet[Match], name: str, rated: bool) -> QuerySet[Match]:
        """A match that waits for a replay is neither."""
        return matches.filter(**{"unrated" if rated else "unrated__gt": ""})
