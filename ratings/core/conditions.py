"""What a mode's earlier matches say about the next: how wide its margins run, and which side is favoured.

It rests on reported facts alone, from a fixed number of matches, so a replay can start anywhere once it has
read that many. Sums are of whole numbers, which makes them the same wherever a replay started.
"""

from math import nan

import numpy as np

from ratings.core.ledger import Array
from ratings.core.records import Winner

WINDOW = 2000
# A side that won this many of the last `RUN` decided matches was probably listed first because it won.
RUN, SUSPICIOUS_SHARE = 20, 0.9
MATCHES_NEEDED = WINDOW + RUN
# An advantage is pulled towards none, as if this many even matches had been played too.
EVEN_MATCHES_OF_A_MODE, EVEN_MATCHES_OF_A_MAP = 200, 100
LEAST_MARGINS = 5
# These two hold for a Gaussian: its geometric mean size in deviations, and the shift for one net win a match.
_GEOMETRIC_MEAN, _SHIFT_PER_NET_WIN = 0.5298, 1.2533
_UNIT = 10**9

# All that is kept of an earlier match.
FACTS = np.dtype([("winner", "i8"), ("map", "i8"), ("lead", "f8"), ("winners_first", "?")])


class Conditions:
    """Give it matches in rating order."""

    def __init__(self) -> None:
        self._earlier: dict[str, Array] = {}

    def remember(self, mode: str, facts: Array) -> None:
        self._earlier[mode] = facts[-MATCHES_NEEDED:]

    def fill_in(self, matches: Array) -> None:
        """Sets each match's `margin`, `side_edge` and `map_edge`, in deviations of a match's outcome."""
        (counted,) = ((matches["winner"] >= 0) & ~matches["voided"]).nonzero()
        modes = matches["mode"][counted]
        while len(counted):
            mode = str(modes[0])
            is_own = modes == mode
            own, counted, modes = counted[is_own], counted[~is_own], modes[~is_own]
            facts = np.empty(len(own), FACTS)
            facts["winner"], facts["map"] = matches["winner"][own], matches["map"][own]
            facts["winners_first"] = matches["winners_first"][own]
            facts["lead"] = matches["team_1_score"][own] - matches["team_2_score"][own]
            facts = np.concatenate([self._earlier.get(mode, facts[:0]), facts])
            for name, values in zip(
                ("margin", "side_edge", "map_edge"), (margins(facts), *edges(facts)), strict=True
            ):
                matches[name][own] = values[-len(own) :]
            self.remember(mode, facts)


def margins(facts: Array) -> Array:
    """A margin is NaN without scores, without enough earlier ones, or if they contradict the result."""
    lead = np.where(np.sign(facts["lead"]) == _net_wins(facts), facts["lead"], nan)
    is_sized = abs(lead) > 0
    logs = np.round(np.log(np.where(is_sized, abs(lead), 1)) * _UNIT).astype(np.int64)
    known = _sums_before(is_sized, WINDOW)
    deviation = np.exp(_sums_before(logs, WINDOW) / _UNIT / np.maximum(known, 1)) / _GEOMETRIC_MEAN
    return np.where(known >= LEAST_MARGINS, lead / deviation, nan)


def edges(facts: Array) -> tuple[Array, Array]:
    """Returns side 1's advantage in the mode, and what its map adds to that."""
    is_trusted = ~lists_winners_first(facts)
    net = _net_wins(facts) * is_trusted
    decided = abs(net)
    of_mode = _sums_before(net, WINDOW) / (_sums_before(decided, WINDOW) + EVEN_MATCHES_OF_A_MODE)
    of_map = np.zeros(len(facts))
    if facts["map"].any():
        net_on_map, on_map = _sums_on_the_same_map(facts["map"], net, decided)
        of_map = (net_on_map - on_map * of_mode) / (on_map + EVEN_MATCHES_OF_A_MAP) * (facts["map"] != 0)
    return _SHIFT_PER_NET_WIN * of_mode * is_trusted, _SHIFT_PER_NET_WIN * of_map * is_trusted


def next_side_edge(earlier: Array) -> float:
    """Gives side 1's advantage in a mode's next match, from the facts of those before it."""
    return float(edges(np.concatenate([earlier, np.zeros(1, FACTS)]))[0][-1])


def lists_winners_first(facts: Array) -> Array:
    """Says of each match whether its source says so, or one side had nearly always won just before it."""
    net = _net_wins(facts) * ~facts["winners_first"]
    lead, decided = abs(_sums_before(net, RUN)), _sums_before(abs(net), RUN)
    return facts["winners_first"] | (lead >= (2 * SUSPICIOUS_SHARE - 1) * decided - 1e-9)


def _net_wins(facts: Array) -> Array:
    return (facts["winner"] == Winner.SIDE_1).astype(np.int64) - (facts["winner"] == Winner.SIDE_2)


def _sums_before(values: Array, window: int) -> Array:
    totals = np.concatenate([[0], np.cumsum(values)[:-1]])
    return totals - totals[np.maximum(0, np.arange(len(values)) - window)]


def _sums_on_the_same_map(maps: Array, *columns: Array) -> list[Array]:
    # Each map's matches are put in a stretch of their own, further apart than a window reaches.
    place = np.unique(maps, return_inverse=True)[1] * (len(maps) + WINDOW) + np.arange(len(maps))
    order = place.argsort()
    start, end = place[order].searchsorted([place - WINDOW, place])
    totals = (np.concatenate([[0], np.cumsum(column[order])]) for column in columns)
    return [total[end] - total[start] for total in totals]
