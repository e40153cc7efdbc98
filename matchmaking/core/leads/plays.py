"""Turns rated matches into what the signals need to know of each player in them."""

from array import array
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import fsum, log

import numpy as np

from ratings.core.batches import RatedBatch
from ratings.core.ledger import Array
from ratings.core.records import Winner

SLUMP_SHARE = 0.65
FORM_MATCHES, MIN_FORM_MATCHES = 30, 5
LOWEST_IMPACT = 0.05  # An empty score line has no logarithm.
UNKNOWN = -1

# A play is one player in one match. `won` and `slumped` are 1, 0 or `UNKNOWN`, and `impact` may be NaN.
PLAY = np.dtype(
    [
        *((name, "i8") for name in ("match", "player")),
        *((name, "f8") for name in ("win_chance", "impact")),
        # Its match's place in all history and in the player's own, and where the other side's plays are.
        *((name, "i4") for name in ("place", "number", "first_opponent", "opponents")),
        *((name, "i1") for name in ("won", "slumped", "left")),
    ]
)


def read_plays(history: Iterable[RatedBatch]) -> Array:
    form, parts, matches, seats = _Form(), [np.zeros(0, PLAY)], 0, 0
    for rated in history:
        batch, _, forecasts, terms, _ = rated.only_rated()
        owner, on_side_1 = batch.owner, batch.seats["team"] == 1
        size_1, size_2 = batch.side_sizes
        winner = batch.matches["winner"][owner]
        plays = np.zeros(len(owner), PLAY)
        plays["match"], plays["place"] = batch.matches["key"][owner], matches + owner
        plays["player"] = batch.seats["player"]
        plays["number"] = terms["number"]
        plays["left"] = batch.seats["left"]
        plays["win_chance"] = np.where(on_side_1, forecasts[owner, 2], 1 - forecasts[owner, 2])
        plays["won"] = np.where(winner == Winner.DRAW, UNKNOWN, winner == batch.seats["team"])
        plays["impact"] = np.where(batch.seats["left"] | batch.seats["joined_late"], np.nan, terms["impact"])
        plays["slumped"] = form.slumps(plays)
        plays["first_opponent"] = seats + batch.bounds[owner] + size_1[owner] * on_side_1
        plays["opponents"] = np.where(on_side_1, size_2[owner], size_1[owner])
        parts.append(plays.take(np.lexsort((~on_side_1, owner))))
        matches, seats = matches + len(size_1), seats + len(plays)
    return np.concatenate(parts)


def careers(plays: Array) -> Iterator[tuple[int, Array]]:
    """Gives each player with their plays, oldest first."""
    order = plays["player"].argsort(kind="stable")
    for own in np.split(order, np.flatnonzero(np.diff(plays["player"][order])) + 1):
        if len(own):
            yield int(plays["player"][own[0]]), plays.take(own)


def decided(plays: Array) -> Array:
    """Leaves out the draws. On records, `compress` and `take` are several times quicker than indexing."""
    return plays.compress(plays["won"] != UNKNOWN)


class _Form:
    """Finds who fell far below their own good form. Ratings are no guide here: losing lowers them."""

    def __init__(self) -> None:
        # Each player's recent form, oldest first and lowest first. Arrays take a quarter of a list's room.
        self._recent: dict[int, array[float]] = defaultdict(lambda: array("d"))
        self._ranked: dict[int, array[float]] = defaultdict(lambda: array("d"))

    def slumps(self, plays: Array) -> Array:
        judged = np.flatnonzero(~np.isnan(plays["impact"]))
        players = plays["player"][judged].tolist()
        impacts = np.log(np.maximum(plays["impact"][judged], LOWEST_IMPACT)).tolist()
        starts = np.flatnonzero(np.diff(plays["place"][judged], prepend=-1)).tolist()
        slumped = np.full(len(plays), UNKNOWN)
        slumped[judged] = [
            verdict
            for first, last in pairwise([*starts, len(judged)])
            for verdict in self._in_match(players[first:last], impacts[first:last])
        ]
        return slumped

    def _in_match(self, players: list[int], log_impacts: list[float]) -> Iterator[int]:
        # Good form is the level reached in a third of matches. Thrown ones would drag a mean down.
        ranked = [self._ranked[player] for player in players]
        good = [own[len(own) * 2 // 3] if own else 0.0 for own in ranked]
        # Impact is relative to the lobby, so strong company lowers it through no fault of the player.
        company, slump = fsum(good) / len(good), log(SLUMP_SHARE)
        for player, log_impact, own, at_best in zip(players, log_impacts, ranked, good, strict=True):
            form, recent = log_impact + company, self._recent[player]
            yield form - at_best < slump if len(own) >= MIN_FORM_MATCHES else UNKNOWN
            recent.append(form)
            insort(own, form)
            if len(own) > FORM_MATCHES:
                del own[bisect_left(own, recent.pop(0))]
