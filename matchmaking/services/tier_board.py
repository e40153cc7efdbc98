"""Each player's tier beside the one that their rating suggests."""

from math import isfinite
from typing import Any

from django.db.models import Case, F, OuterRef, QuerySet, Subquery, Value, When
from django.db.models.functions import Abs, Coalesce, NullIf

from ratings.core.tiers import TIER_POINTS, tier_floors
from ratings.models import Generation, Player, PlayerRating

# One tier apart is within what a rating can tell.
DISAGREEMENT = 2


def board(live: Generation) -> QuerySet[Any]:
    """Ratings, with `tier`, and the `given` and `suggested` tiers' points. Provisional ones suggest none."""
    inherited = Player.objects.filter(merged_into=OuterRef("player")).exclude(tier="").order_by("pk")
    ratings = PlayerRating.objects.filter(generation=live).annotate(
        tier=Coalesce(NullIf("player__tier", Value("")), Subquery(inherited.values("tier")[:1]), Value(""))
    )
    floors = tier_floors(list(ratings.filter(provisional=False).values_list("rating", "tier")))
    suggestions = [
        When(provisional=False, **{"rating__gte": floor} if isfinite(floor) else {}, then=TIER_POINTS[tier])
        for tier, floor in floors.items()
    ]
    return ratings.annotate(
        given=Case(*(When(tier=tier, then=points) for tier, points in TIER_POINTS.items())),
        suggested=Case(*suggestions, default=None, output_field=PlayerRating._meta.get_field("matches")),
        apart=Abs(F("suggested") - F("given")),
    ).select_related("player")
