"""What every rating model offers. Nothing outside a model needs to know which one it has."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from math import inf
from types import ModuleType, SimpleNamespace
from typing import Any, ClassVar

from ratings.core.adjustments import Carry
from ratings.core.days import is_undated
from ratings.core.lineup import lineup_of
from ratings.core.numbers import clamp
from ratings.core.parameters import Parameter, Tunable
from ratings.core.records import TEAM_MODES, Forecast, Standing, Strength

WEEK = timedelta(weeks=1)
# A pool names one of a player's ratings: a mode, or this under rules that keep only one.
ONLY_POOL = ""

Parties = Sequence[Sequence[Strength]]


class RatingModel(ABC):
    """A model together with one set of its rules.

    The first of its `formulas` modules holds the functions that the engine's loop calls:

    - `grown_rd(rd, weeks, rules)` is an RD after time away. It takes numbers or arrays.
    - `recall(player, volatility)` and `volatility_of(player)` move whatever the model keeps as a
      `Standing`'s volatility into a match, and out of it.
    - `win_chance(lineup, advantage, rules)` predicts a match for side 1. See `forecast`.
    - `rate(lineup, match, rules)` fills in the terms of each `lineup.Player`, and returns the win chance.
    """

    key: ClassVar[str]
    label: ClassVar[str]
    rules_class: ClassVar[Any]
    described: ClassVar[Mapping[str, Parameter]]
    formulas: ClassVar[Sequence[ModuleType]]
    # Its subclass of `lineup.Player`, which lists the fields that its formulas work on.
    player_record: ClassVar[type]
    # These are the optional terms of a `Change` that it uses.
    ledger_terms: ClassVar[frozenset[str]]
    # Whether levels and the matches before a cutover decide where a rating starts.
    has_seeds: ClassVar[bool] = False
    # Whether it has its own terms for head count, parties and sides, in place of credits. It then has `worth`
    # and `spread`, by which a balancer can aim at an even win chance.
    values_parties: ClassVar[bool] = False
    # Whether a match counts for less when one side ends with fewer players than the other.
    weighs_by_those_who_stayed: ClassVar[bool] = False

    def __init__(self, rules: Any) -> None:
        # A rule set may hold 200 for 200.0, and each mix of types would be compiled apart.
        usual = self.rules_class()
        self.rules = self.rules_class._make(type(u)(value) for u, value in zip(usual, rules, strict=True))

    @property
    @abstractmethod
    def sum_in_words(self) -> str:
        """Says how a ledger line adds up."""

    @abstractmethod
    def start(self, origin_rating: float) -> Standing:
        """Returns the standing of a player who has no rated match."""

    @abstractmethod
    def tunables(self) -> list[Tunable]:
        """Lists the constants that a fit may move. An extra that is off stays off."""

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {name: self.described[name] for name in self.rules._fields}

    def carried_rd(self, rd: float | None) -> float:
        """Keeps an RD from elsewhere within what these rules can give. With none, it is a newcomer's."""
        return self.rules.start_rd if rd is None else clamp(rd, 1.0, self.rules.start_rd)

    def carries(self, as_given: Iterable[Carry]) -> list[Carry]:
        """Bounds the RD of each carry. A carry that was given no RD comes with an infinite one."""
        return [c._replace(rd=self.carried_rd(None if c.rd == inf else c.rd)) for c in as_given]

    @property
    def reads_stats(self) -> bool:
        return True

    @property
    def reads_scores(self) -> bool:
        """Says whether its ledger has `ScoreTerms`."""
        return False

    @property
    def reads_conditions(self) -> bool:
        """If it does, a match depends on every earlier one of its mode, whoever played in those."""
        return False

    @property
    def rates_per_mode(self) -> bool:
        return False

    def pool_for(self, mode: str) -> str:
        return str(mode) if self.rates_per_mode else ONLY_POOL

    def pools(self, modes: Any = TEAM_MODES) -> list[str]:
        return sorted(set(map(self.pool_for, modes)))

    def rated_from(self, cutover: datetime | None) -> datetime | None:
        """A model without seeds learns from the matches before a cutover as from any others."""
        return cutover if self.has_seeds else None

    def rd_at(self, standing: Standing, moment: datetime) -> float:
        """Growth always starts from the last match, so it cannot be applied twice. It needs its date."""
        if standing.rated_at is None or is_undated(standing.rated_at):
            return standing.rd
        return float(self.grown_rd(standing.rd, max(0.0, (moment - standing.rated_at) / WEEK)))

    def grown_rd(self, rd: Any, weeks: Any) -> Any:
        return self.formulas[0].grown_rd(rd, weeks, self.rules)

    def volatility(self, standing: Standing) -> float:
        return 0.0

    def draw_excess(self, standing: Standing) -> float:
        """Says how much more often than the rules expect a player has lately drawn."""
        return 0.0

    def forecast(
        self, side_1: Parties, side_2: Parties, mean_draw_excess: float = 0.0, advantage: float = 0.0
    ) -> Forecast:
        """Side 1's `advantage` is in units of `spread` if the model has one, and else in points of credit."""
        players = players_in([*side_1, *side_2], mean_draw_excess)
        lineup = lineup_of(players, sum(map(len, side_1)))
        chance = self.formulas[0].win_chance(lineup, advantage, self.rules)
        return Forecast(lineup.side_1.rating, lineup.side_2.rating, chance)

    def worth(self, parties: Parties) -> float:
        """Gives the points that these parties add to a side. Sides of equal worth have an even chance."""
        raise NotImplementedError

    def spread(self, lobby: Sequence[Strength]) -> float:
        """Gives the deviation of one side's lead in worth. It is the same however the lobby is split."""
        raise NotImplementedError

    def side_edge(self, in_the_mode: Any) -> Any:
        """Gives the part of side 1's past advantage that these rules expect again."""
        return 0.0 * in_the_mode

    def playing_strength(self, rating: Any, rd: Any) -> Any:
        """Gives the rating that someone is expected to play at. It takes numbers or arrays."""
        return rating

    @abstractmethod
    def log_odds_per_point(self, sizes: Sequence[Any], mean_variances: Sequence[Any]) -> Any:
        """Says how much a point of mean rating tells, from arrays of each side's size and mean squared RD."""

    def with_constants(self, constants: Mapping[str, float]) -> Any:
        """Returns these rules with a fit's constants, and with any others that must follow them."""
        return self.rules._replace(**constants)

    def cautions(self) -> list[str]:
        """Lists what staff should weigh before they switch to these rules."""
        return []

    def what_counts(self) -> list[str]:
        """Lists, in words for players, what moves a rating besides winning."""
        return ["how you played, going by the scoreboard"] if self.reads_stats else []

    def counted_constants(self, winners: Sequence[int]) -> dict[str, float]:
        """Returns the constants that a fit counts from the results, because log loss cannot find them."""
        return {}

    def contradictions(self, edited_from: Any) -> dict[str, str]:
        """Names, by field, the values that are each in range but wrong together."""
        return {}


def players_in(parties: Parties, draw_excess: float = 0.0) -> list[Any]:
    return [
        SimpleNamespace(rating=member.rating, rd=member.rd, party=number, draw_excess=draw_excess)
        for number, party in enumerate(parties, 1)
        for member in party
    ]
