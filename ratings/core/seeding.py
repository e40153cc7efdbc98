"""Where a rating begins: a starting point from levels, or a seed from matches before the cutover."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, partial
from math import fsum, tanh
from typing import Any, NamedTuple

from ratings.core import performance
from ratings.core.batches import Batch, batches_of
from ratings.core.catalogue import AnyRules, model_of
from ratings.core.lineup import side_score
from ratings.core.loops import rows_of
from ratings.core.numbers import clamp
from ratings.core.records import LevelReport, MatchRecord, Mode, Standing
from ratings.core.rules import Rules

SIGNAL_LABELS = {
    "win_loss": "Wins and losses",
    "impact": "Impact",
    "royale": "Battle Royale placing",
    "progression": "Level progress",
}


class Signal(NamedTuple):
    """One reading of skill, from -1 to 1, trusted more the more matches it rests on."""

    name: str
    reading: float
    matches: int
    half: float
    weight: float

    @property
    def label(self) -> str:
        return SIGNAL_LABELS[self.name]

    @property
    def trust(self) -> float:
        return self.matches / (self.matches + self.half) if self.matches else 0.0

    @property
    def contribution(self) -> float:
        return self.weight * clamp(self.reading, -1.0, 1.0) * self.trust


class Origin(NamedTuple):
    """A first rating and what it was built from. Only a seed has signals."""

    rating: float
    mage_rank: int | None
    class_mastery: int | None
    progress: float
    signals: tuple[Signal, ...] = ()

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> "Origin":
        origin = cls(*stored)
        return origin._replace(signals=tuple(Signal(*signal) for signal in origin.signals))

    def standing(self, rules: AnyRules) -> Standing:
        return model_of(rules).start(self.rating)


def level_share(level: int | None, full_level: int) -> float:
    return min(1.0, ((level or 1) - 1) / (full_level - 1))


def progress(mage_rank: int | None, class_mastery: int | None, rules: Rules) -> float:
    rank, mastery = level_share(mage_rank, rules.full_rank), level_share(class_mastery, rules.full_mastery)
    return rules.rank_share * rank + rules.mastery_share * mastery


def starting_point(mage_rank: int | None, class_mastery: int | None, rules: Rules) -> Origin:
    made = progress(mage_rank, class_mastery, rules)
    return Origin(rules.centre + rules.start_bonus * made, mage_rank, class_mastery, made)


def signal_total(signals: Iterable[Signal]) -> float:
    return fsum(signal.contribution for signal in signals)


def levels_at(reports: Sequence[LevelReport], moment: datetime | None) -> tuple[int | None, int | None]:
    """The last of the reports, oldest first, by `moment`; failing that, the earliest."""
    if not reports:
        return None, None
    known = [report for report in reports if moment is None or report.at <= moment]
    report = known[-1] if known else reports[0]
    return report.mage_rank, report.class_mastery


@dataclass(slots=True)
class _Tally:
    total: float = 0.0
    count: int = 0

    def add(self, reading: float) -> None:
        self.total += reading
        self.count += 1

    def summary(self) -> tuple[float, int]:
        return (self.total / self.count if self.count else 0.0), self.count


@dataclass(slots=True)
class _Evidence:
    win_loss: _Tally = field(default_factory=_Tally)
    impact: _Tally = field(default_factory=_Tally)
    royale: _Tally = field(default_factory=_Tally)
    matches: int = 0


class Origins:
    """Every player's origin, given their level reports and the matches before the cutover."""

    def __init__(
        self,
        rules: Rules,
        levels: Mapping[int, Sequence[LevelReport]],
        cutover: datetime | None = None,
        earlier_matches: Iterable[MatchRecord] = (),
    ) -> None:
        self._rules, self._levels, self._cutover = rules, levels, cutover
        self._starting_point = cache(partial(starting_point, rules=rules))  # many players share their levels
        self._evidence: dict[int, _Evidence] = defaultdict(_Evidence)
        for batch in batches_of(earlier_matches):
            self.weigh(batch)

    def weigh(self, earlier: Batch) -> None:
        """Adds matches from before the cutover to the evidence for seeds."""
        seats, is_rateable = rows_of(earlier.seats), earlier.why_unrated(None) == ""
        for match, rateable, (first, last) in zip(
            rows_of(earlier.matches), is_rateable, earlier.spans(), strict=True
        ):
            if rateable:
                self._weigh_team_match(match, seats[first:last])
            elif match.mode == Mode.BATTLE_ROYALE and not match.voided:
                self._weigh_royale(seats[first:last])

    def of(self, player: int, first_rated_at: datetime | None) -> Origin:
        reports = self._levels.get(player, ())
        if player in self._evidence:
            start = self._starting_point(*levels_at(reports, self._cutover))
            return self._seed(start, self._evidence[player])
        return self._starting_point(*levels_at(reports, first_rated_at))

    def _seed(self, start: Origin, seen: _Evidence) -> Origin:
        r = self._rules
        progression = (start.progress, seen.matches)
        signals = (
            Signal("win_loss", *seen.win_loss.summary(), r.seed_win_loss_half, r.seed_win_loss_weight),
            Signal("impact", *seen.impact.summary(), r.seed_impact_half, r.seed_impact_weight),
            Signal("royale", *seen.royale.summary(), r.seed_royale_half, r.seed_royale_weight),
            Signal("progression", *progression, r.seed_progression_half, r.seed_progression_weight),
        )
        seed = r.centre + r.seed_range * tanh(r.seed_gain * signal_total(signals))
        return start._replace(rating=seed, signals=signals)

    def _weigh_team_match(self, match: Any, seats: list[Any]) -> None:
        means = performance.stat_means(seats)
        for seat in seats:
            seen = self._evidence[seat.player]
            seen.matches += 1
            seen.win_loss.add(2 * side_score(seat.team, match.winner, self._rules.draw_score) - 1)
            if match.fair_stats and performance.is_telling(means):
                seen.impact.add(performance.impact_of(seat, means, self._rules) - 1)

    def _weigh_royale(self, seats: list[Any]) -> None:
        for seat in seats:
            seen = self._evidence[seat.player]
            seen.matches += 1
            rivals = [other.placement for other in seats if other.placement not in (0, seat.placement)]
            if seat.placement and rivals:
                outlasted = sum(placement > seat.placement for placement in rivals)
                seen.royale.add(2 * outlasted / len(rivals) - 1)


class SameOrigins(Origins):
    """Under a model without seeds everyone starts alike, whatever their levels or their past."""

    def __init__(self, rules: AnyRules) -> None:
        self._origin = Origin(model_of(rules).start(rules.centre).rating, None, None, 0.0)

    def of(self, player: int, first_rated_at: datetime | None) -> Origin:
        return self._origin


class AmendedOrigins(Origins):
    """One set of origins for some players, and another for the rest."""

    def __init__(self, usual: Origins, players: Container[int], theirs: Origins) -> None:
        self._usual, self._players, self._theirs = usual, players, theirs

    def of(self, player: int, first_rated_at: datetime | None) -> Origin:
        return (self._theirs if player in self._players else self._usual).of(player, first_rated_at)


def origins_for(
    rules: Any, levels: Mapping[int, Sequence[LevelReport]], cutover: datetime | None = None
) -> Origins:
    return Origins(rules, levels, cutover) if model_of(rules).has_seeds else SameOrigins(rules)
