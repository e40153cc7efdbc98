"""Tiers, which staff give by judgement, and the tier that a rating suggests."""

from collections import Counter
from collections.abc import Sequence
from math import inf

TIER_POINTS = {"S": 7, "A": 6, "B": 5, "C": 4, "D": 3, "E": 2, "F": 1}
TIERS = tuple(TIER_POINTS)
DEFAULT_TIER = "E"

ENOUGH_TIERED = 10
USUAL_PERCENTAGES = dict(zip(TIERS, (5, 10, 20, 30, 20, 10, 5), strict=True))


def tier_floors(players: Sequence[tuple[float, str]]) -> dict[str, float]:
    """The least rating that suggests each tier, best first, from ratings and given tiers ("" for none).

    Each tier gets as many of the tiered players as staff gave it, so only a difference in order shows as
    a disagreement, and never how generous staff are. Until enough have a tier, usual shares stand in.
    """
    tiered = [(rating, tier) for rating, tier in players if tier]
    shares = Counter(tier for _, tier in tiered)
    if len(tiered) < ENOUGH_TIERED:
        tiered, shares = list(players), Counter(USUAL_PERCENTAGES)
    ratings = sorted((rating for rating, _ in tiered), reverse=True)
    floors, share, placed = {}, 0, 0
    for tier in TIERS:
        share += shares[tier]
        reached = round(len(ratings) * share / shares.total())
        if reached > placed:
            placed = reached
            floors[tier] = (ratings[placed - 1] + ratings[placed]) / 2 if placed < len(ratings) else -inf
    return floors
