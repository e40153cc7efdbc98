"""How the ratings as a whole stand, and how they have moved."""

from datetime import date, datetime
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count, F, Max, Q
from django.db.models.functions import Floor

from ratings.core.days import DATED_FROM, DAY, day_of, is_undated, start_of
from ratings.core.drift import DaySummary
from ratings.ledger.reading import read_lines
from ratings.models import DailySnapshot, Generation, Player, PlayerRating, RatingHistory, mode_label

BIN_WIDTH = 50
MOVERS_SHOWN = 8
# As many as a page can read while someone waits.
MOST_MATCHES_FOR_MOVERS = 2000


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
            settled=Count("rating", filter=Q(provisional=False)),
            settling=Count("rating", filter=Q(provisional=True, matches__gt=0)),
            unplayed=Count("rating", filter=Q(provisional=True, matches=0)),
        )
    )
    return sorted(RatingBin(int(index) * BIN_WIDTH, *counts) for index, *counts in bins)


def last_rated_day(generation: Generation) -> date | None:
    latest = RatingHistory.objects.filter(generation=generation).aggregate(at=Max("played_at"))["at"]
    return None if latest is None or is_undated(latest) else day_of(latest)


def has_undated_ratings(generation: Generation) -> bool:
    return RatingHistory.objects.filter(generation=generation, played_at__lt=DATED_FROM).exists()


class Drift(NamedTuple):
    """The active players' ratings at the end of each day of a range on which anyone was active."""

    days: list[DaySummary]

    @property
    def change(self) -> float:
        """Gives the change from the first point of its chart to the last."""
        return self.days[-1].mean_rating - self.days[0].mean_rating


def drift_between(
    generation: Generation, since: date | None = None, until: date | None = None
) -> Drift | None:
    """The range ends by default at the last rated match. After that, players only go inactive."""
    last = until or last_rated_day(generation) or date.min
    snapshots = DailySnapshot.objects.filter(generation=generation, day__range=(since or date.min, last))
    days = list(map(DaySummary._make, snapshots.order_by("day").values_list(*DaySummary._fields)))
    return Drift(days) if days else None


class Movers(NamedTuple):
    risers: list[Mover]
    fallers: list[Mover]
    # Set if the range holds too many matches, and only those after this moment are counted.
    cut_at: datetime | None


def biggest_movers(generation: Generation, first: date, last: date) -> Movers:
    """Finds who rose most, and who fell most, over these UTC days."""
    within = Q(played_at__gte=start_of(first), played_at__lt=start_of(last + DAY))
    times = RatingHistory.objects.filter(within, generation=generation).values_list("played_at", flat=True)
    cut_at = times.order_by("-played_at")[MOST_MATCHES_FOR_MOVERS:].first()
    counted = within & Q(played_at__gt=cut_at) if cut_at else within
    read = list(read_lines(generation, counted, oldest_first=True))
    moves: list[tuple[float, int, int, str]] = []
    for pool in generation.pools if read else []:
        player, before, after = (
            np.concatenate([lines.terms[term][lines.pool == pool] for lines in read])
            for term in ("player", "rating_before", "rating_after")
        )
        keys, whose, matches = np.unique(player.astype(int), return_inverse=True, return_counts=True)
        net = np.bincount(whose, after - before)
        ranked = net.argsort()
        extremes = {*ranked[:MOVERS_SHOWN], *ranked[-MOVERS_SHOWN:]}
        moves += [(float(net[n]), int(keys[n]), int(matches[n]), mode_label(pool)) for n in extremes]
    players = Player.objects.in_bulk([key for _, key, _, _ in moves])
    movers = [Mover(players[key], points, count, mode) for points, key, count, mode in sorted(moves)]
    risers = [mover for mover in movers[::-1][:MOVERS_SHOWN] if mover.change > 0]
    return Movers(risers, [mover for mover in movers[:MOVERS_SHOWN] if mover.change < 0], cut_at)
