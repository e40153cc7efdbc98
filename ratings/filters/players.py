from typing import Any

import django_filters as filters
from django.db.models import QuerySet

from elefrac_admin.web.filters import DayFilter, YesNoFilter
from ratings.models import Player


class NameFilter(filters.FilterSet):
    """Searches any rows that have a `player`."""

    q = filters.CharFilter(label="Player's name or id", method="search")

    def search(self, rows: QuerySet[Any], name: str, text: str) -> QuerySet[Any]:
        return rows.filter(player__in=Player.objects.matching(text))


class PlayerFilter(NameFilter):
    provisional = YesNoFilter(label="Provisional")
    min_rating = filters.NumberFilter("rating", "gte", label="Rating from")
    max_rating = filters.NumberFilter("rating", "lte", label="Rating to")
    min_rd = filters.NumberFilter("listed_rd", "gte", label="RD from")
    max_rd = filters.NumberFilter("listed_rd", "lte", label="RD to")
    min_matches = filters.NumberFilter("matches", "gte", label="Matches from")
    max_matches = filters.NumberFilter("matches", "lte", label="Matches to")
    played_since = DayFilter("last_played_at", "gte", label="Last played from")
    played_until = DayFilter("last_played_at", "lte", label="Last played to")
