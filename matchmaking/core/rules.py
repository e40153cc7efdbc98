from collections.abc import Mapping
from typing import NamedTuple

from ratings.core.credits import Credits
from ratings.core.parameters import Parameter


class BalanceRules(NamedTuple):
    """The constants of the balancer and of the lobby warnings. The defaults are the published ones."""

    short_side_credit: float = 0.0
    even_chance: bool = False
    wide_party_range: float = 300.0
    close_gap: float = 50.0
    spread_difference: float = 150.0
    rare_class_share: float = 0.02
    variety_within: float = 0.0
    spread_within: float = 0.0
    ignore_keep_apart: bool = False
    party_credit: float = 0.0
    # What side 1 is worth, by mode.
    side_credits: Mapping[str, float] = {}

    @property
    def credits(self) -> Credits:
        return Credits(self.short_side_credit, self.party_credit, self.side_credits)


PUBLISHED_BALANCE = BalanceRules()

BALANCE_PARAMETERS = {
    "short_side_credit": Parameter(
        "A side counts as this many points weaker for each player that it lacks.", 0, 2000
    ),
    "party_credit": Parameter(
        "A player counts as this many points stronger for each teammate that they queued with.", -1000, 1000
    ),
    "side_credits": Parameter(
        "Side 1 counts as this many points stronger. Go below 0 if side 2 is the better one.", -2000, 2000
    ),
    "even_chance": Parameter("The balancer aims at an even win chance, and not at equal mean ratings."),
    "variety_within": Parameter(
        "Of the splits this many points from the closest, take the one with the fewest recent teammates. 0 "
        "is off.",
        0,
        1000,
    ),
    "spread_within": Parameter(
        "Of the splits this many points from the closest, take the one whose sides are most alike. 0 is off.",
        0,
        1000,
    ),
    "ignore_keep_apart": Parameter(
        "The balancer ignores the pairs that moderators or servers want on opposite sides."
    ),
    "wide_party_range": Parameter("Warn when a party's members are this many points apart.", 1, 5000),
    "close_gap": Parameter("Spreads are compared when the gap is at most this.", 0, 1000),
    "spread_difference": Parameter("Warn when the sides' standard deviations differ by this much.", 1, 5000),
    "rare_class_share": Parameter("Note a class that has less than this share of recent picks.", 0, 1),
}
