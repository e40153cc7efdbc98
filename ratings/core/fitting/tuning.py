"""Fits a rule set's constants to history, which is read once and replayed many times."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ratings.core.adjustments import Adjustments, Carry
from ratings.core.batches import MATCH, Batch, RatedBatch
from ratings.core.catalogue import AnyRules, model_of
from ratings.core.credits import NO_CREDITS, Credits
from ratings.core.engine import Engine
from ratings.core.fitting.search import Constants, Progress, best_constants
from ratings.core.ledger import Array
from ratings.core.loops import is_worth_compiling
from ratings.core.records import LevelReport, Winner
from ratings.core.scoring import Prediction
from ratings.core.seeding import origins_for

# More would barely move a constant, and games change.
MOST_MATCHES_FITTED = 10_000
REPLAYS_IN_A_FIT = 100


class History:
    """The rateable matches among some batches, held in memory."""

    def __init__(
        self,
        batches: Iterable[Batch],
        levels: Mapping[int, Sequence[LevelReport]] | None = None,
        carried: Sequence[Carry] = (),
    ) -> None:
        self._carried = carried
        self._batches = [batch.where(batch.why_unrated(None) == "") for batch in batches]
        self._levels = levels or {}
        self.winners: list[int] = [w for batch in self._batches for w in batch.matches["winner"].tolist()]

    def __len__(self) -> int:
        return len(self.winners)

    @property
    def matches(self) -> Array:
        return np.concatenate([np.zeros(0, MATCH), *(batch.matches for batch in self._batches)])

    @property
    def has_own_scores(self) -> bool:
        return not all(np.isnan(batch.seats["score"]).all() for batch in self._batches)

    def part(self, start: int, stop: int) -> "History":
        chosen, first = [], 0
        for batch in self._batches:
            numbers = first + np.arange(len(batch.matches))
            within = (start <= numbers) & (numbers < stop)
            if within.any():
                chosen.append(batch.where(within))
            first += len(numbers)
        return History(chosen, self._levels, self._carried)

    def training_part(self) -> "History":
        """Copies only what a fit reads, because 60% of a long history would fill the memory."""
        stop = training_size(len(self))
        return self.part(stop - MOST_MATCHES_FITTED, stop)

    def win_chances(self, rules: AnyRules, replays: int = 1, credits: Credits = NO_CREDITS) -> Array:
        """Each match is predicted before it is learned from. `replays` is how often this will be asked."""
        engine = self._engine(rules, replays, credits)
        forecasts = [engine.play(batch, with_lines=False).forecasts[:, 2] for batch in self._batches]
        return np.concatenate([[], *forecasts])

    def predictions(self, rules: AnyRules, credits: Credits = NO_CREDITS) -> list[Prediction]:
        return list(map(Prediction, self.win_chances(rules, credits=credits).tolist(), self.winners))

    def rated(self, rules: AnyRules) -> Iterator[RatedBatch]:
        return map(self._engine(rules, 1, NO_CREDITS).play, self._batches)

    def _engine(self, rules: AnyRules, replays: int, credits: Credits) -> Engine:
        compiled, origins = is_worth_compiling(len(self) * replays), origins_for(rules, self._levels)
        adjustments = Adjustments((), model_of(rules).carries(self._carried))
        return Engine(rules, origins, None, adjustments, compiled=compiled, credits=credits)


def training_size(matches: int) -> int:
    """A fit may see the earliest 60% of the matches."""
    return matches * 3 // 5


def fit(training: History, start_rules: AnyRules, progress: Progress | None = None) -> Any:
    """`start_rules` decides which extras are on, and gives every constant that is not fitted."""
    recent = training.part(len(training) - MOST_MATCHES_FITTED, len(training))
    if all(winner == Winner.DRAW for winner in recent.winners):
        return start_rules
    start = model_of(start_rules)
    model = model_of(start.with_constants(start.counted_constants(recent.winners)))

    def win_chances(candidates: list[Constants]) -> Array:
        return np.array([recent.win_chances(model.with_constants(c), REPLAYS_IN_A_FIT) for c in candidates]).T

    return model.with_constants(best_constants(win_chances, model.tunables(), recent.winners, progress))
