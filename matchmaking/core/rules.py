from typing import NamedTuple


class BalanceRules(NamedTuple):
    """The constants of the balancer and of the lobby warnings. The defaults are the published ones."""

    short_side_credit: float = 0.0
    wide_party_range: float = 300.0
    close_gap: float = 50.0
    spread_difference: float = 150.0
    rare_class_share: float = 0.02


PUBLISHED_BALANCE = BalanceRules()
