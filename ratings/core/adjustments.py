"""What moves a rating between matches: points given by hand, and ratings carried from elsewhere.

One that is dated at the very moment of a match comes after it.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property
from math import fsum
from typing import NamedTuple

import numpy as np
from more_itertools import map_reduce

from ratings.core.ledger import EPOCH, Array, microseconds
from ratings.core.records import Standing


class Adjustment(NamedTuple):
    player: int
    at: datetime
    points: float


class Carry(NamedTuple):
    """A carry replaces the player's rating and RD. With no time, it replaces their start."""

    player: int
    at: datetime | None
    rating: float
    rd: float


class Adjustments:
    """Of two carries for one time, the later in the list counts."""

    def __init__(self, adjustments: Iterable[Adjustment] = (), carries: Iterable[Carry] = ()) -> None:
        listed: list[Adjustment | Carry] = [*carries, *adjustments]
        listed.sort(key=lambda event: event.at or EPOCH)
        self._by_player = map_reduce(listed, lambda event: event.player)
        self.players = list(self._by_player)

    def applied(self, player: int, standing: Standing, before: datetime | None = None) -> Standing:
        """Returns the standing after a match, with what came between that match and `before`.

        After a carry, its `rated_at` is the time from which the carried RD grows.
        """
        carry, points = self.net(player, standing.rated_at, before)
        if carry:
            standing = standing._replace(rating=carry.rating, rd=carry.rd, rated_at=carry.at)
        return standing._replace(rating=standing.rating + points) if points else standing

    def net(self, player: int, since: datetime | None, before: datetime | None) -> tuple[Carry | None, float]:
        """Returns the last carry in this span, if any, and the points that were given after it."""
        carry: Carry | None = None
        points: list[float] = []
        for event in self.events(player, since, before):
            if isinstance(event, Carry):
                carry, points = event, []
            else:
                points.append(event.points)
        return carry, fsum(points)

    def steps(
        self, player: int, rating: float, since: datetime | None, before: datetime | None
    ) -> Iterator[tuple[datetime | None, float]]:
        """Gives the time of each event in this span, and the points by which it moves the rating."""
        for event in self.events(player, since, before):
            points = event.rating - rating if isinstance(event, Carry) else event.points
            rating += points
            yield event.at, points

    def events(
        self, player: int, since: datetime | None, before: datetime | None
    ) -> list[Adjustment | Carry]:
        return [
            event
            for event in self._by_player.get(player, ())
            if (since is None or (event.at or EPOCH) >= since)
            and (before is None or (event.at or EPOCH) < before)
        ]

    def may_apply(self, players: Array, rated_at: Array) -> Array:
        """Says who has any event from their last match on. That is in microseconds, and NaN for none."""
        if not self.players:
            return np.zeros(len(players), bool)
        keys, last_events = self._last_events
        place = np.minimum(keys.searchsorted(players), len(keys) - 1)
        return (keys[place] == players) & ~(last_events[place] < rated_at)

    @cached_property
    def _last_events(self) -> tuple[Array, Array]:
        keys = sorted(self.players)
        return np.array(keys), np.array([microseconds(self._by_player[key][-1].at or EPOCH) for key in keys])
