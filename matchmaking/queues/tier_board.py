"""Each player's tier beside the one that their rating suggests."""

from math import isfinite
from typing import Any

import numpy as np
from django.db.models import Case, F, IntegerField, QuerySet, Value, When
from django.db.models.functions import Abs, Cast, NullIf
from more_itertools import map_reduce

from elefrac_admin.db.columns import read_columns
from elefrac_admin.db.lookups import with_related
from ratings.core.tiers import ENOUGH_TIERED, TIER_POINTS, TIERS, tier_floors
from ratings.models import Generation, PlayerRating
from ratings.players.tiers import tiers_of

# One tier apart is within what a rating can tell.
DISAGREEMENT = 2
RATINGS_SAMPLED = 5000


class Board:
    """`rows` are ratings, with `tier`, and the points of the `given` tier, or 0, and of the `suggested` one.

    A provisional rating suggests none.
    """

    def __init__(self, live: Generation) -> None:
        self._tiers = tiers_of()
        members = map_reduce(self._tiers, self._tiers.__getitem__)
        self.sizes = {tier: len(members.get(tier, ())) for tier in TIERS}
        ratings = PlayerRating.objects.filter(generation=live)
        suggestions = []
        for tier, floor in self._floors(ratings.filter(provisional=False)).items():
            reaches = {"rating__gte": floor} if isfinite(floor) else {}
            suggestions.append(When(provisional=False, **reaches, then=TIER_POINTS[tier]))
        letters = [When(player__among=keys, then=Value(tier)) for tier, keys in members.items()]
        points = [When(player__among=keys, then=TIER_POINTS[tier]) for tier, keys in members.items()]
        shown = with_related(ratings.only("player", "rating", "matches"), "player")
        self.rows: QuerySet[Any] = shown.annotate(
            tier=Case(*letters, default=Value("")),
            # Cast, because a `Case` with no branch is a bare constant, which SQL cannot sort by.
            given=Cast(Case(*points, default=0), IntegerField()),
            suggested=Cast(Case(*suggestions, output_field=IntegerField()), IntegerField()),
            apart=Abs(F("suggested") - NullIf("given", 0)),
        )

    def disputed(self) -> int:
        return self.rows.filter(player__among=list(self._tiers), apart__gte=DISAGREEMENT).count()

    def _floors(self, settled: QuerySet[PlayerRating]) -> dict[str, float]:
        tiered = settled.filter(player__among=list(self._tiers)).values_list("rating", "player")
        if len(tiered) >= ENOUGH_TIERED:
            return tier_floors([(rating, self._tiers[player]) for rating, player in tiered])
        (everyone,) = np.sort(read_columns(settled, "rating"))
        sample = everyone[:: 1 + len(everyone) // RATINGS_SAMPLED].tolist()
        return tier_floors([(rating, "") for rating in sample])
