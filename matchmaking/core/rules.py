from typing import NamedTuple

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


PUBLISHED_BALANCE = BalanceRules()

BALANCE_PARAMETERS = {
    "short_side_credit": Parameter(
        "The balancer counts a side this much weaker for each player it lacks.", 0, 2000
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
