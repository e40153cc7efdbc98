"""What wins games besides rating, in points of mean rating, and the credits that the evidence supports.

1. Each decided match starts from the log odds that the ratings alone give it.
2. A logistic regression adds a term for each advantage, scaled by how much a point tells in that match.
3. A credit is proposed only if its term passes a test that allows for the number of terms tested.
4. It is then pulled towards 0, and more so the less sure it is.

`benchmarks/advantages.py --choose` picks the constants of the last two steps, on simulated leagues.
"""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from functools import reduce
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from ratings.core.batches import RatedBatch
from ratings.core.catalogue import AnyRules, model_of
from ratings.core.conditions import RUN, SUSPICIOUS_SHARE
from ratings.core.credits import NO_CREDITS, Credits, party_leads
from ratings.core.ledger import Array
from ratings.core.records import MAX_MODE_KEY, Winner
from ratings.core.scoring import ENOUGH

# Older matches say little about the next ones.
MATCHES_WEIGHED = 50_000
# This deviation of a prior, in points, keeps a term finite when one side has won every such game.
WIDEST_LIKELY = 600.0
# So many wins in a row for one side number are taken for a source that lists the winners first.
SUSPICIOUS_STREAK = 30
MOST_CREDIT = 1000.0
_Z = NormalDist().inv_cdf(0.975)


class Kind(StrEnum):
    MISSING_PLAYER = "missing_player"
    PARTY = "party"
    SIDE_1 = "side_1"
    LATE_JOINER = "late_joiner"
    LEAVER = "leaver"


# `log_odds` is side 1's by the ratings alone. Each kind's column holds how many of it count for side 1.
GAME = np.dtype(
    [
        ("mode", f"U{MAX_MODE_KEY}"),
        ("winner", "i1"),
        *((name, "f8") for name in ("log_odds", "per_point", *map(str, Kind))),
    ]
)


class Advantage(NamedTuple):
    """`points` and its standard `error` mean nothing unless it `is_known`."""

    points: float
    error: float
    matches: int

    @property
    def is_known(self) -> bool:
        return self.matches >= ENOUGH

    @property
    def low(self) -> float:
        return self.points - _Z * self.error

    @property
    def high(self) -> float:
        return self.points + _Z * self.error

    def figures(self) -> dict[str, Any]:
        known = {"points": self.points, "low": self.low, "high": self.high}
        return (known if self.is_known else dict.fromkeys(known)) | {"matches": self.matches}


class Advantages(NamedTuple):
    overall: Mapping[str, Advantage]
    # Side 1's advantage in each mode that has a game in which the sides' numbers mean something.
    sides: Mapping[str, Advantage]
    # The games that say nothing of sides, because their winners were listed first.
    winners_first: int

    @classmethod
    def from_json(cls, stored: list[Any]) -> "Advantages":
        overall, sides = ({key: Advantage(*row) for key, row in part.items()} for part in stored[:2])
        return cls(overall, sides, stored[2])

    def figures(self) -> dict[str, Any]:
        figures = {str(kind): self.overall[kind].figures() for kind in Kind}
        figures[Kind.SIDE_1]["modes"] = {m: side.figures() for m, side in self.sides.items() if side.is_known}
        return figures


class Caution(NamedTuple):
    """The rule for enough evidence."""

    # The chance of proposing any credit to a league that has no advantage is kept under this.
    false_alarms: float
    # A term that is z standard errors from 0 keeps the share z² / (z² + pull) of its points.
    pull: float


CAUTION = Caution(false_alarms=0.1, pull=8.0)


NO_GAMES = np.zeros(0, GAME)


def games_in(batches: Iterable[RatedBatch], rules: AnyRules) -> Array:
    """Gives a `GAME` for each of the latest rated matches, in order."""
    return reduce(lambda games, rated: with_games_of(games, rated, rules), batches, NO_GAMES)


def with_games_of(earlier: Array, rated: RatedBatch, rules: AnyRules) -> Array:
    return np.concatenate([earlier, _games_of(rated.only_rated(), rules)])[-MATCHES_WEIGHED:]


def _games_of(rated: RatedBatch, rules: AnyRules) -> Array:
    """Credits, and a model's own terms for the same things, are left out of the log odds."""
    model, batch, rd = model_of(rules), rated.batch, rated.terms["rd_before"]
    games, sign = np.zeros(len(batch.matches), GAME), np.where(batch.seats["team"] == 1, 1, -1)
    games["mode"], games["winner"] = batch.matches["mode"], batch.matches["winner"]
    games["per_point"] = model.log_odds_per_point(batch.side_sizes, batch.side_means(rd**2))
    mean_1, mean_2 = batch.side_means(model.playing_strength(rated.terms["rating_before"], rd))
    games["log_odds"] = games["per_point"] * (mean_1 - mean_2)
    games["missing_player"] = batch.per_match(sign * ~batch.seats["joined_late"])
    games["party"] = party_leads(batch)
    games["side_1"] = ~batch.matches["winners_first"]
    games["late_joiner"] = -batch.per_match(sign * batch.seats["joined_late"])
    games["leaver"] = -batch.per_match(sign * batch.seats["left"])
    return games


def measure(games: Array) -> Advantages:
    games = games[games["winner"] != Winner.DRAW]
    in_mode = {mode: games["mode"] == mode for mode in np.unique(games["mode"]).tolist()}
    for own in in_mode.values():
        told = own & (games["side_1"] > 0)
        games["side_1"][told] = ~_lists_winners_first(games["winner"][told])
    columns = {str(kind): games[kind.value] for kind in Kind}
    side = columns.pop(Kind.SIDE_1)
    sides = {mode: side * own for mode, own in in_mode.items() if side[own].any()}
    # The other terms come from the fit in which each mode has its own side, which fits better.
    by_mode = _fit(games, [*columns.values(), *sides.values()])
    overall = dict(zip(columns, by_mode, strict=False))
    overall[Kind.SIDE_1.value] = _fit(games, [*columns.values(), side])[-1]
    return Advantages(overall, dict(zip(sides, by_mode[len(columns) :], strict=True)), int((side == 0).sum()))


def supported_credits(
    advantages: Advantages, live: Credits = NO_CREDITS, caution: Caution = CAUTION
) -> Credits:
    """Keeps each `live` credit, unless the games show that it is wrong."""
    missing, party = advantages.overall[Kind.MISSING_PLAYER], advantages.overall[Kind.PARTY]
    tested = sum(advantage.is_known for advantage in (missing, party, *advantages.sides.values()))
    needed = NormalDist().inv_cdf(1 - caution.false_alarms / 2 / max(1, tested))

    def credit(advantage: Advantage, present: float) -> float:
        if not advantage.is_known or abs(advantage.points - present) < needed * advantage.error:
            return present
        proof = abs(advantage.points) / advantage.error
        if proof < needed:
            return 0.0
        pulled = advantage.points * proof**2 / (proof**2 + caution.pull)
        return float(np.clip(round(pulled), -MOST_CREDIT, MOST_CREDIT))

    sides = dict(live.side_credits)
    sides |= {mode: credit(side, sides.get(mode, 0.0)) for mode, side in advantages.sides.items()}
    return Credits(
        # A side that wins when it is short is no reason to make it weaker still.
        max(0.0, credit(missing, live.short_side_credit)),
        credit(party, live.party_credit),
        {mode: points for mode, points in sides.items() if points},
    )


def _lists_winners_first(winners: Array) -> Array:
    """Says of each of a mode's decided games whether its source seems to number the sides by who won."""
    starts = np.flatnonzero(np.diff(winners, prepend=-1))
    streaks = np.diff(starts, append=len(winners))
    in_a_streak = np.repeat(streaks >= SUSPICIOUS_STREAK, streaks)
    return in_a_streak | _is_one_sided(winners) | _is_one_sided(winners[~in_a_streak])


def _is_one_sided(winners: Array) -> bool:
    return len(winners) >= RUN and np.bincount(winners).max() >= SUSPICIOUS_SHARE * len(winners)


def _fit(games: Array, columns: list[Array]) -> list[Advantage]:
    """Finds the likeliest points by Newton's method, and their errors from the curvature there."""
    # Signed for the winner, so that every game is one that was won.
    sign = np.where(games["winner"] == Winner.SIDE_1, 1.0, -1.0)
    slopes, start = np.array(columns).T * (sign * games["per_point"])[:, None], sign * games["log_odds"]
    prior, points = np.eye(len(columns)) / WIDEST_LIKELY**2, np.zeros(len(columns))

    def cost(points: Array) -> float:
        return float(np.logaddexp(0, -start - slopes @ points).sum() + points @ prior @ points / 2)

    for _ in range(50):
        upset = (1 - np.tanh((start + slopes @ points) / 2)) / 2
        curvature = (slopes.T * (upset * (1 - upset))) @ slopes + prior
        step = np.linalg.solve(curvature, slopes.T @ upset - prior @ points)
        while abs(step).max() > 1e-3 and cost(points + step) > cost(points):
            step /= 2
        points = points + step
        if abs(step).max() <= 1e-3:
            break
    errors = np.sqrt(np.diag(np.linalg.inv(curvature)))
    counts = (int(np.count_nonzero(abs(column) > 1e-9)) for column in columns)
    return list(map(Advantage, points.tolist(), errors.tolist(), counts))
