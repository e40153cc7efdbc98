"""The facts of a match as arrays with a row per player, ready for `update`."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratings.core import performance
from ratings.core.records import SIDES, MatchRecord
from ratings.core.rules import Rules
from ratings.core.team_skill.rules import TeamSkillRules

Array = NDArray[np.float64]

IMPACT_WEIGHTS = ("exiles_weight", "assists_weight", "survival_weight", "damage_weight")


class Sides(NamedTuple):
    """What is known before a match. A sign is 1 for side 1 and -1 for side 2."""

    signs: Array
    players_up: int
    parties: Sequence[tuple[int, int]]  # the sign and size of each party of two or more


class Scoreboard(NamedTuple):
    """Whose stats count. Those of a leaver or a late joiner cover only part of the match."""

    counts: Array  # a column of 1 and 0
    members: Array  # a row per side, with 1 for each of its players
    side_means: Array  # a row per side, that averages over its players who count
    has_both_sides: bool


class Lineup(NamedTuple):
    sides: Sides
    winner: int | None
    forfeits: NDArray[np.bool_] | None  # a column, or `None` if nobody takes a loss for leaving
    scoreboard: Scoreboard


def sides_of(signs: Sequence[int], parties: Sequence[tuple[int, int]]) -> Sides:
    return Sides(np.array(signs, dtype=float), sum(signs), sorted(p for p in parties if p[1] > 1))


def lineup_of(match: MatchRecord, rules: TeamSkillRules) -> Lineup:
    signs = [1 if human.team == 1 else -1 for human in match.humans]
    parties = Counter(
        (sign, h.party) for sign, h in zip(signs, match.humans, strict=True) if h.party is not None
    )
    forfeits = [human.left and rules.leavers_lose for human in match.humans]
    return Lineup(
        sides_of(signs, [(sign, size) for (sign, _), size in parties.items()]),
        match.winner,
        np.array(forfeits)[:, None] if any(forfeits) else None,
        _scoreboard(tuple((h.team, not (h.left or h.joined_late)) for h in match.humans)),
    )


def impacts_of(match: MatchRecord, rules: TeamSkillRules) -> list[float] | None:
    weights = Rules(**{name: getattr(rules, name) for name in (*IMPACT_WEIGHTS, "max_survival")})
    return performance.match_impacts(match, weights)


@lru_cache(maxsize=4096)
def _scoreboard(teams_and_counts: tuple[tuple[int | None, bool], ...]) -> Scoreboard:
    counts = np.array([counted for _, counted in teams_and_counts], dtype=float)
    members = np.array([[team == side for team, _ in teams_and_counts] for side in SIDES], dtype=float)
    sizes = members @ counts
    side_means = members * counts / np.maximum(sizes, 1)[:, None]
    return Scoreboard(counts[:, None], members, side_means, bool(sizes.all()))
