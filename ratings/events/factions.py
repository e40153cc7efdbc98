"""Each faction's record over a period, and what a win with it is worth."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from django.db.models import Count, Sum
from more_itertools import map_reduce

from elefrac_admin.names import folded_name
from ratings.core import event_points
from ratings.core.event_points import EventRules, Tally
from ratings.core.event_reports import name_key, usual_spelling
from ratings.core.scoring import Estimate, share_estimate
from ratings.models import EventResult, Period

# With fewer, the 95% interval of an even win rate reaches beyond 33% and 67%.
ENOUGH_GAMES = 30


class FactionRate:
    def __init__(self, name: str, tally: Tally, rules: EventRules) -> None:
        self.name, self.tally = name, tally
        rate = event_points.win_rate(tally, rules)
        self.win_rate = float(rate)
        self.expected_wins = float(event_points.expected_wins(rate, rules))
        self.points_per_win: Fraction = event_points.points_per_win(rate, rules)

    @property
    def folded_name(self) -> str:
        return folded_name(self.name)

    @property
    def is_small_sample(self) -> bool:
        return self.tally.games < ENOUGH_GAMES

    @cached_property
    def estimate(self) -> Estimate | None:
        return share_estimate(self.win_rate, self.tally.games) if self.tally.games else None


class PeriodRates:
    """A locked period answers from its frozen records, in which a latecomer faction has no games."""

    def __init__(self, period: Period, played: Mapping[str, Tally]) -> None:
        self.period, self.played, self.rules = period, played, period.season.rules
        frozen = {name: Tally(*tally) for name, tally in (period.frozen or {}).items()}
        records = dict.fromkeys(played, Tally()) | frozen if period.locked_at else played
        self._rates = {
            name_key(name): FactionRate(name, tally, self.rules) for name, tally in records.items()
        }

    def of(self, faction: str) -> FactionRate:
        return self._rates.get(name_key(faction)) or FactionRate(faction, Tally(), self.rules)

    @property
    def factions(self) -> list[FactionRate]:
        """The strongest first."""
        return sorted(self._rates.values(), key=lambda faction: (-faction.win_rate, faction.folded_name))

    @property
    def changed_since_lock(self) -> bool:
        played = {name_key(name): tally for name, tally in self.played.items()}
        return any(rate.tally != played.get(key, Tally()) for key, rate in self._rates.items())


def rates_in(periods: Sequence[Period]) -> list[PeriodRates]:
    """The periods must be in order of time. One query serves them all."""
    results = EventResult.objects.filter(
        event__deleted=False, event__date__range=(periods[0].first_day, periods[-1].last_day)
    )
    days = list(
        results.values_list("event__date", "faction").annotate(
            Count("pk"), Sum("wins"), Sum("draws"), Sum("losses")
        )
    )
    return [
        PeriodRates(period, _records([totals for day, *totals in days if period.span.holds(day)]))
        for period in periods
    ]


def _records(totals: list[list[Any]]) -> dict[str, Tally]:
    """Each row holds a spelling, how many results use it, and their wins, draws and losses."""
    records = {}
    for rows in map_reduce(totals, lambda row: name_key(row[0])).values():
        spellings: Counter[str] = Counter()
        for spelling, uses, *_ in rows:
            spellings[spelling] += uses
        records[usual_spelling(spellings)] = event_points.combined(Tally(*row[2:]) for row in rows)
    return records
