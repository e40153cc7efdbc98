"""What the balancer evens out once the head count is settled: mean ratings with credits, or the win chance.

Either comes down to a search for the closest split, once each party is given the ratings that it counts as.
"""

from collections.abc import Sequence
from typing import NamedTuple

from matchmaking.core.parties import Party, Split, mean_rating, members
from matchmaking.core.preferences import Choice, Wishes, choose_split
from matchmaking.core.rules import BalanceRules
from matchmaking.core.splits import TIE, closest_splits, rank_of
from ratings.core.catalogue import AnyRules, model_of
from ratings.core.numbers import mean
from ratings.core.records import Strength


class Aim(NamedTuple):
    """What counts in one lobby besides the ratings. A credit is in points of mean rating."""

    short_side_credit: float = 0.0
    party_credit: float = 0.0
    side_credit: float = 0.0
    # It is team skill's own term for side 1, in deviations of the match's outcome.
    side_edge: float = 0.0
    even_chance: bool = False
    # If not, the credits move only the split.
    credits_move_chance: bool = True

    @classmethod
    def of(cls, rules: AnyRules, balance: BalanceRules, mode: str = "", side_edge: float = 0.0) -> "Aim":
        if not model_of(rules).values_parties:
            return cls(balance.short_side_credit, balance.party_credit, balance.side_credits.get(mode, 0.0))
        credit = 0.0 if balance.even_chance else balance.short_side_credit
        return cls(credit, side_edge=side_edge, even_chance=balance.even_chance, credits_move_chance=False)

    def counted(self, party: Party, rules: AnyRules) -> Party:
        """Gives the party with the ratings that it counts as."""
        if self.even_chance:
            # A side's lead is the sum of what its parties are worth, so equal sums are an even chance.
            worth = model_of(rules).worth([_strengths(party)])
            return tuple(member._replace(rating=worth / len(party)) for member in sorted(party))
        credit = self.party_credit * (len(party) - 1)
        return tuple(member._replace(rating=member.rating + credit) for member in sorted(party))

    def for_side_1(self, parties: Sequence[Party], rules: AnyRules) -> float:
        """Gives what being side 1 is worth in this lobby, in points of mean rating."""
        if not self.side_edge:
            return self.side_credit
        lobby = _strengths(tuple(members(parties)))
        return self.side_edge * model_of(rules).spread(lobby) / (len(lobby) / 2)

    def head_start(self, split: Split) -> float:
        """Adds up the credits that side 1 has beyond side 2's."""
        size_1, size_2 = split.sizes
        heads, teammates = size_1 - size_2, teammate_lead(split) if self.party_credit else 0.0
        return self.short_side_credit * heads + self.party_credit * teammates + self.side_credit

    def gap(self, split: Split, rules: AnyRules) -> float:
        """Gives the gap that the balancer makes small, in points of mean rating."""
        if self.is_plain:
            return split.gap()
        counted = split.map(lambda party: self.counted(party, rules))
        (size_1, size_2), (mean_1, mean_2) = split.sizes, map(mean_rating, counted)
        if self.even_chance:
            lead = (mean_1 * size_1 - mean_2 * size_2) / ((size_1 + size_2) / 2)
        else:
            lead = mean_1 - mean_2 + self.short_side_credit * (size_1 - size_2)
        return abs(lead + self.for_side_1(split.parties, rules))

    def is_better_swapped(self, split: Split, rules: AnyRules) -> bool:
        """Says whether the teams would be closer on each other's sides."""
        return self.minds_sides and self.gap(split.swapped(), rules) < self.gap(split, rules) - TIE

    @property
    def minds_sides(self) -> bool:
        return bool(self.side_credit or self.side_edge)

    @property
    def is_plain(self) -> bool:
        return not (self.short_side_credit or self.party_credit or self.minds_sides or self.even_chance)


CLOSEST_MEANS = Aim()


def teammate_lead(split: Split) -> float:
    """Gives how many more teammates side 1's players queued with than side 2's, each as a mean."""
    first, second = (mean([len(party) - 1 for party in side for _ in party]) for side in split)
    return first - second


def best_splits(parties: Sequence[Party], count: int, rules: AnyRules, aim: Aim) -> list[Split]:
    """Each split is ranked as if its teams had the better way round, but may come either way."""
    if aim.is_plain:
        return closest_splits(parties, count)
    real = {aim.counted(party, rules): party for party in parties}
    side_credit = aim.for_side_1(parties, rules)
    found = closest_splits(
        list(real), count, aim.short_side_credit, by_sum=aim.even_chance, side_credit=side_credit
    )
    return [split.map(real.__getitem__) for split in found]


def preferred_split(
    closest: Split, rules: AnyRules, aim: Aim, balance: BalanceRules, wishes: Wishes
) -> Choice | None:
    """Returns `None` if the lobby has had every split."""
    if not wishes.matter_under(balance):
        return Choice(closest, [], is_exact=True)
    worths = {party: party if aim.is_plain else aim.counted(party, rules) for party in closest.parties}
    credits = aim.short_side_credit, aim.for_side_1(closest.parties, rules)
    return choose_split(closest, worths, wishes, balance, *credits, by_sum=aim.even_chance)


def rank_among_splits(split: Split, rules: AnyRules, aim: Aim) -> int:
    """Ranks the teams, whichever sides they had."""
    counted = split.map(lambda party: aim.counted(party, rules))
    side_credit = aim.for_side_1(split.parties, rules)
    return rank_of(counted, aim.short_side_credit, by_sum=aim.even_chance, side_credit=side_credit)


def _strengths(party: Party) -> list[Strength]:
    return [Strength(member.rating, member.rd) for member in party]
