from typing import Any

import django_filters as filters
from django.db.models import QuerySet

from matchmaking.models import Pickup
from matchmaking.services.pickups.tier_board import DISAGREEMENT
from ratings.core.tiers import TIERS
from ratings.filters.players import NameFilter

NONE, DISPUTED = "none", "disputed"


class PickupFilter(filters.FilterSet):
    queue = filters.CharFilter(label="Queue", lookup_expr="icontains")
    state = filters.ChoiceFilter(label="Status", choices=Pickup.State.choices)


class TierFilter(NameFilter):
    tier = filters.ChoiceFilter(
        label="Tier",
        choices=[*zip(TIERS, TIERS, strict=True), (NONE, "None yet"), (DISPUTED, "The rating disagrees")],
        method="in_tier",
    )

    def in_tier(self, rows: QuerySet[Any], name: str, tier: str) -> QuerySet[Any]:
        if tier == DISPUTED:
            return rows.filter(apart__gte=DISAGREEMENT)
        return rows.filter(tier="" if tier == NONE else tier)
