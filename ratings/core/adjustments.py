"""Points given or taken by hand. One made at the very moment of a match comes after it."""

from collections.abc import Iterable
from datetime import datetime
from math import fsum
from typing import NamedTuple

from more_itertools import map_reduce

from ratings.core.records import Standing


class Adjustment(NamedTuple):
    player: int
    at: datetime
    points: float


class Adjustments:
    def __init__(self, adjustments: Iterable[Adjustment] = ()) -> None:
        self._by_player = map_reduce(adjustments, lambda adjustment: adjustment.player)
        self.players = list(self._by_player)

    def applied(self, player: int, standing: Standing, before: datetime | None = None) -> Standing:
        """The standing after a match, plus what was adjusted from that match up to `before`."""
        if player not in self._by_player:
            return standing
        return standing._replace(rating=standing.rating + self.points(player, standing.rated_at, before))

    def points(self, player: int, since: datetime | None, before: datetime | None) -> float:
        return fsum(adjustment.points for adjustment in self.between(player, since, before))

    def between(self, player: int, since: datetime | None, before: datetime | None) -> list[Adjustment]:
        made = self._by_player.get(player, [])
        return [a for a in made if (since is None or a.at >= since) and (before is None or a.at < before)]
