"""How the ratings as a whole stand, and how they have moved."""

from datetime import date
from typing import Any, NamedTuple

from django.db.models import Count, F, Q, Sum
from django.db.models.functions import Floor

from ratings.core.drift import DAY, start_of
from ratings.core.records import Mode
from ratings.models import DailySnapshot, Generation, Player, PlayerRating, RatingHistory

BIN_WIDTH = 50
MOVERS_SHOWN = 8


class RatingBin(NamedTuple):
    low: int
    established: int
    provisional: int
    unplayed: int


class Mover(NamedTuple):
    player: Player
    change: float
    matches: int
    # Empty, unless the rules keep a rating per mode.
    mode: str


def distribution(generation: Generation) -> list[RatingBin]:
    bins: Any = (
        PlayerRating.objects.filter(generation=generation)
        .values_list(Floor(F("rating") / BIN_WIDTH))
        .annotate(
            settled=Count("pk", filter=Q(provisional=False)),
            settling=Count("pk", filter=Q(provisional=True, matches__gt=0)),
            unplayed=Count("pk", filter=Q(provisional=True, matches=0)),
        )
    )
    return sorted(RatingBin(int(index) * BIN_WIDTH, *counts) for index, *counts in bins)


def snapshots(generation: Generation, first: date = date.min, last: date = date.max) -> list[DailySnapshot]:
    return list(DailySnapshot.objects.filter(generation=generation, day__range=(first, last)).order_by("day"))


def biggest_movers(generation: Generation, first: date, last: date) -> tuple[list[Mover], list[Mover]]:
    """Those who rose most, and those who fell most, over these UTC days."""
    lines = RatingHistory.objects.filter(
        generation=generation, played_at__gte=start_of(first), played_at__lt=start_of(last + DAY)
    )
    totals = lines.values_list("player", "pool").annotate(
        net=Sum(F("rating_after") - F("rating_before")), n=Count("pk")
    )
    risers = list(totals.filter(net__gt=0).order_by("-net")[:MOVERS_SHOWN])
    fallers = list(totals.filter(net__lt=0).order_by("net")[:MOVERS_SHOWN])
    players = Player.objects.in_bulk([key for key, *_ in risers + fallers])
    return (
        [Mover(players[key], net, matches, pool and Mode(pool).label) for key, pool, net, matches in risers],
        [Mover(players[key], net, matches, pool and Mode(pool).label) for key, pool, net, matches in fallers],
    )
