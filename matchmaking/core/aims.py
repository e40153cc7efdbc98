"""What the balancer evens out once the head count is settled: mean ratings, or the win chance."""

from collections.abc import Sequence

from matchmaking.core.parties import Party, Split
from matchmaking.core.preferences import Choice, Wishes, choose_split
from matchmaking.core.rules import BalanceRules
from matchmaking.core.splits import closest_splits, rank_of
from ratings.core.catalogue import AnyRules, model_of
from ratings.core.records import Strength


def aims_at_even_chance(rules: AnyRules, balance: BalanceRules) -> bool:
    return balance.even_chance and model_of(rules).values_parties


def best_splits(parties: Sequence[Party], count: int, rules: AnyRules, balance: BalanceRules) -> list[Split]:
    if not aims_at_even_chance(rules, balance):
        return closest_splits(parties, count, balance.short_side_credit)
    real = {_by_worth(party, rules): party for party in parties}
    found = closest_splits(list(real), count, by_sum=True)
    return [split.map(real.__getitem__) for split in found]


def preferred_split(closest: Split, rules: AnyRules, balance: BalanceRules, wishes: Wishes) -> Choice | None:
    """Returns `None` if the lobby has had every split."""
    if not wishes.matter_under(balance):
        return Choice(closest, [], is_exact=True)
    by_sum = aims_at_even_chance(rules, balance)
    worths = {party: _by_worth(party, rules) if by_sum else party for party in closest.parties}
    return choose_split(closest, worths, wishes, balance, by_sum=by_sum)


def rank_among_splits(split: Split, rules: AnyRules, balance: BalanceRules) -> int:
    if not aims_at_even_chance(rules, balance):
        return rank_of(split, balance.short_side_credit)
    return rank_of(split.map(lambda party: _by_worth(party, rules)), by_sum=True)


def _by_worth(party: Party, rules: AnyRules) -> Party:
    """A side's lead is the sum of what its parties are worth, so equal sums are an even chance."""
    worth = model_of(rules).worth([[Strength(member.rating, member.rd) for member in party]])
    return tuple(member._replace(rating=worth / len(party)) for member in sorted(party))
