"""Whether the win chances come true: overall, and for each kind of side."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from more_itertools import map_reduce

from matchmaking.core.backtest import ENOUGH, played_split
from ratings.core import scoring
from ratings.core.numbers import mean
from ratings.core.records import Mode, Winner
from ratings.core.replay import Outcome
from ratings.core.scoring import Estimate, Prediction

RETURNING_AFTER = timedelta(days=28)
FAVOURITE_BINS = 10


class Record(NamedTuple):
    """How often a kind of side won, beside how often it was expected to."""

    label: str
    expected: float
    actual: Estimate

    @property
    def verdict(self) -> str:
        if self.actual.n < ENOUGH:
            return "too few matches to tell"
        if self.actual.low <= self.expected <= self.actual.high:
            return "as expected"
        return "wins more than expected" if self.actual.value > self.expected else "wins less than expected"


class Groups:
    """Says which side of each match had more of each kind of player. One match is one trial of a group."""

    def __init__(self, provisional_matches: int) -> None:
        self._provisional_matches = provisional_matches
        self._last_played: dict[int, datetime] = {}

    def sides_in(self, outcome: Outcome) -> dict[str, int]:
        match, split = outcome.match, played_split(outcome)
        lead: Counter[str] = Counter({"Side 1": 1, "The short side": split.sizes[1] - split.sizes[0]})
        for sign, side in zip((1, -1), split, strict=True):
            for size in (len(party) for party in side if len(party) > 1):
                lead[f"Parties of {size if size < 4 else '4 or more'}"] += sign
        for human, change in zip(match.humans, outcome.changes, strict=True):
            sign, away = (
                1 if human.team == 1 else -1,
                match.played_at - self._last_played.get(human.player, match.played_at),
            )
            lead["Newcomers"] += sign * (change.number <= self._provisional_matches)
            lead["Returning players"] += sign * (away >= RETURNING_AFTER)
            if human.player_class:
                lead[f"Class: {human.player_class.title()}"] += sign
            self._last_played[human.player] = match.played_at
        if outcome.forecast and outcome.forecast.win_chance != 0.5:
            lead[f"The favourite in {Mode(match.mode).label}"] = (
                1 if outcome.forecast.win_chance > 0.5 else -1
            )
        return {group: 1 if count > 0 else 2 for group, count in lead.items() if count}


def record_of(label: str, backed: Iterable[tuple[Prediction, int]]) -> Record | None:
    """From each match's prediction and the side in question. Draws are left out."""
    decided = [(prediction, side) for prediction, side in backed if prediction.winner != Winner.DRAW]
    actual = scoring.accuracy(
        [Prediction(float(side == 1), prediction.winner) for prediction, side in decided]
    )
    if actual is None:
        return None
    return Record(label, mean([p.chance if side == 1 else 1 - p.chance for p, side in decided]), actual)


def group_records(matches: Iterable[tuple[Prediction, dict[str, int]]]) -> list[Record]:
    entries = ((group, (prediction, side)) for prediction, sides in matches for group, side in sides.items())
    by_group = map_reduce(entries, lambda entry: entry[0], lambda entry: entry[1])
    records = (
        record_of(group, by_group[group])
        for group in sorted(by_group, key=lambda g: (g.startswith("Class"), g))
    )
    return [record for record in records if record]


def with_favourites(predictions: Iterable[Prediction]) -> list[tuple[Prediction, int]]:
    return [(p, 1 if p.chance > 0.5 else 2) for p in predictions if p.chance != 0.5]


def calibration(predictions: Sequence[Prediction]) -> list[Record]:
    """The favourites' records, in bands of their chance."""
    width = 0.5 / FAVOURITE_BINS
    bands = map_reduce(
        with_favourites(predictions), lambda b: min(FAVOURITE_BINS - 1, int(abs(b[0].chance - 0.5) / width))
    )
    records = (
        record_of(f"{0.5 + n * width:.0%} to {0.5 + (n + 1) * width:.0%}", bands[n]) for n in sorted(bands)
    )
    return [record for record in records if record]
