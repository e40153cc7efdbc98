"""Who is in a lobby, and the ways of putting them on two sides."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ratings.core.catalogue import AnyRules, model_of
from ratings.core.numbers import mean
from ratings.core.records import SIDES, Appearance, Standing


class Member(NamedTuple):
    player: int
    rating: float
    rd: float
    draw_excess: float = 0.0

    @classmethod
    def of(cls, player: int, standing: Standing, rules: AnyRules) -> "Member":
        return cls(player, standing.rating, standing.rd, model_of(rules).draw_excess(standing))


class LobbyPlace(NamedTuple):
    """The side that a lobby sent a player to, if it was balanced, and their party, unless they came alone."""

    team: int | None
    party: int | None


Party = tuple[Member, ...]
Side = tuple[Party, ...]


def members(parties: Iterable[Party]) -> list[Member]:
    return [member for party in parties for member in party]


def mean_rating(parties: Iterable[Party]) -> float:
    return mean([member.rating for member in members(parties)])


class Split(NamedTuple):
    side_1: Side
    side_2: Side

    @property
    def parties(self) -> Side:
        return self.side_1 + self.side_2

    @property
    def sizes(self) -> tuple[int, int]:
        return len(members(self.side_1)), len(members(self.side_2))

    @property
    def head_count_difference(self) -> int:
        size_1, size_2 = self.sizes
        return abs(size_1 - size_2)

    def gap(self, short_side_credit: float = 0.0) -> float:
        """Returns the difference in mean rating, after the credit for each player that a side is short."""
        size_1, size_2 = self.sizes
        lead = mean_rating(self.side_1) - mean_rating(self.side_2)
        return abs(lead + short_side_credit * (size_1 - size_2))

    def map(self, change: Callable[[Party], Party]) -> "Split":
        return Split(*(tuple(change(party) for party in side) for side in self))

    def swapped(self) -> "Split":
        return Split(self.side_2, self.side_1)


def split_as_played(seats: Iterable[tuple[Appearance, Member]]) -> Split:
    """A party that was found on both sides counts as two."""
    parties: dict[int | None, dict[object, list[Member]]] = {team: defaultdict(list) for team in SIDES}
    for human, member in seats:
        parties[human.team][("solo", human.player) if human.party is None else human.party].append(member)
    return Split(*(tuple(tuple(party) for party in parties[team].values()) for team in SIDES))


def join_order_split(parties: Sequence[Party]) -> Split:
    """Makes the baseline: each party in turn goes to the side with fewer players."""
    side_1: list[Party] = []
    side_2: list[Party] = []
    for party in parties:
        min(side_1, side_2, key=lambda side: len(members(side))).append(party)
    return Split(tuple(side_1), tuple(side_2))


def side_for_late_joiners(split: Split) -> int:
    """Picks the shorter side or, of equal sides, the weaker."""
    side_1, side_2 = ((len(members(side)), mean_rating(side) if members(side) else 0) for side in split)
    return 1 if side_1 <= side_2 else 2
