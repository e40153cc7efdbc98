"""Whether the win chances come true: overall, and for each kind of side."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from matchmaking.core.health.sum_tables import Row, SumTable, tabulate
from ratings.core.records import Mode, Winner
from ratings.core.replay import Outcome
from ratings.core.scoring import ENOUGH, Estimate, Prediction, share_estimate

RETURNING_AFTER = timedelta(days=28)
FAVOURITE_BINS = 10
_BAND_WIDTH = 0.5 / FAVOURITE_BINS
_BANDS = [f"{0.5 + n * _BAND_WIDTH:.0%} to {0.5 + (n + 1) * _BAND_WIDTH:.0%}" for n in range(FAVOURITE_BINS)]
_FAVOURITES = {mode.value: f"The favourite in {mode.label}" for mode in Mode}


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
        match = outcome.match
        lead: dict[str, int] = defaultdict(int, {"Side 1": 1})
        party_sizes: dict[tuple[int, int], int] = defaultdict(int)
        away_since = match.played_at - RETURNING_AFTER
        for human, change in zip(match.humans, outcome.changes, strict=True):
            sign = 1 if human.team == 1 else -1
            lead["The short side"] -= sign
            if change.number <= self._provisional_matches:
                lead["Newcomers"] += sign
            if self._last_played.get(human.player, match.played_at) <= away_since:
                lead["Returning players"] += sign
            if human.player_class:
                lead[f"Class: {human.player_class.title()}"] += sign
            if human.party is not None:
                party_sizes[sign, human.party] += 1
            self._last_played[human.player] = match.played_at
        for (sign, _), size in party_sizes.items():
            if size > 1:
                lead[f"Parties of {size if size < 4 else '4 or more'}"] += sign
        if outcome.forecast and outcome.forecast.win_chance != 0.5:
            lead[_FAVOURITES[match.mode]] = 1 if outcome.forecast.win_chance > 0.5 else -1
        return {group: 1 if count > 0 else 2 for group, count in lead.items() if count}


def group_sums(matches: Iterable[tuple[Prediction, dict[str, int]]]) -> SumTable:
    """From each match's prediction and the side that each group was on. Draws are left out."""
    decided = (
        (_rows(prediction), sides) for prediction, sides in matches if prediction.winner != Winner.DRAW
    )
    return tabulate((group, rows[side]) for rows, sides in decided for group, side in sides.items())


def band_sums(predictions: Iterable[Prediction]) -> SumTable:
    """Of the favourites, in bands of their chance."""
    return group_sums(
        (p, {_band(p.chance): 1 if p.chance > 0.5 else 2}) for p in predictions if p.chance != 0.5
    )


def record_of(label: str, row: Row) -> Record:
    matches, wins, expected_wins = row
    return Record(label, expected_wins / matches, share_estimate(wins / matches, int(matches)))


def records(sums: SumTable) -> list[Record]:
    """Of groups or of bands. Classes come last."""
    return [record_of(label, sums[label]) for label in sorted(sums, key=lambda g: (g.startswith("Class"), g))]


def overall(bands: SumTable) -> Record | None:
    """Of the favourites in every band together."""
    return (
        record_of("Favourites", [sum(column) for column in zip(*bands.values(), strict=True)])
        if bands
        else None
    )


def _rows(prediction: Prediction) -> dict[int, Row]:
    """What one match adds to the record of each side."""
    chance, winner = prediction
    return {1: (1, int(winner == Winner.SIDE_1), chance), 2: (1, int(winner == Winner.SIDE_2), 1 - chance)}


def _band(chance: float) -> str:
    return _BANDS[min(FAVOURITE_BINS - 1, int(abs(chance - 0.5) / _BAND_WIDTH))]
