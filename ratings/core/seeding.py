"""Where a rating begins: a starting point from levels, or a seed from matches before the cutover."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, partial
from math import fsum, tanh
from typing import Any, NamedTuple

from ratings.core.eligibility import why_unrated
from ratings.core.match_rating import side_score
from ratings.core.numbers import clamp
from ratings.core.performance import match_impacts
from ratings.core.rating_models import AnyRules
from ratings.core.records import LevelReport, MatchRecord, Mode, Standing
from ratings.core.rules import Rules
from ratings.core.team_skill import TeamSkillRules, starting_standing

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
        if isinstance(rules, TeamSkillRules):
            return starting_standing(rules)
        return Standing(self.rating, rules.start_rd, rules.start_volatility)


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
        for match in earlier_matches:
            if why_unrated(match) is None:
                self._weigh_team_match(match)
            elif match.mode == Mode.BATTLE_ROYALE and not match.voided:
                self._weigh_royale(match)

    def of(self, player: int, first_rated_at: datetime | None) -> Origin:
        reports = self._levels.get(player, ())
        if player in self._evidence:
            start = self._starting_point(*levels_at(reports, self._cutover))
            return self._seed(start, self._evidence[player])
        return self._starting_point(*levels_at(reports, first_rated_at))

    def _seed(self, start: Origin, seen: _Evidence) -> Origin:
        r = self._rules
        signals = (
            Signal("win_loss", *seen.win_loss.summary(), r.seed_win_loss_half, r.seed_win_loss_weight),
            Signal("impact", *seen.impact.summary(), r.seed_impact_half, r.seed_impact_weight),
            Signal("royale", *seen.royale.summary(), r.seed_royale_half, r.seed_royale_weight),
            Signal(
                "progression",
                start.progress,
                seen.matches,
                r.seed_progression_half,
                r.seed_progression_weight,
            ),
        )
        seed = r.centre + r.seed_range * tanh(r.seed_gain * signal_total(signals))
        return start._replace(rating=seed, signals=signals)

    def _weigh_team_match(self, match: MatchRecord) -> None:
        impacts = match_impacts(match, self._rules)
        for position, human in enumerate(match.humans):
            seen = self._evidence[human.player]
            seen.matches += 1
            seen.win_loss.add(2 * side_score(human.team, match.winner, self._rules) - 1)
            if impacts:
                seen.impact.add(impacts[position] - 1)

    def _weigh_royale(self, match: MatchRecord) -> None:
        placements = [human.placement for human in match.humans if human.placement is not None]
        for human in match.humans:
            seen = self._evidence[human.player]
            seen.matches += 1
            if human.placement is None:
                continue
            if rivals := [placement for placement in placements if placement != human.placement]:
                outlasted = sum(placement > human.placement for placement in rivals)
                seen.royale.add(2 * outlasted / len(rivals) - 1)


class SameOrigins(Origins):
    """Under team skill everyone starts alike, whatever their levels or their past."""

    def __init__(self, rules: TeamSkillRules) -> None:
        self._origin = Origin(starting_standing(rules).rating, None, None, 0.0)

    def of(self, player: int, first_rated_at: datetime | None) -> Origin:
        return self._origin


class AmendedOrigins(Origins):
    """One set of origins for some players, and another for the rest."""

    def __init__(self, usual: Origins, players: Container[int], theirs: Origins) -> None:
        self._usual, self._players, self._theirs = usual, players, theirs

    def of(self, player: int, first_rated_at: datetime | None) -> Origin:
        return (self._theirs if player in self._players else self._usual).of(player, first_rated_at)
