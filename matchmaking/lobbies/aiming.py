"""What a stored rule set counts in one lobby besides the ratings."""

from datetime import datetime

from matchmaking.core.aims import Aim
from matchmaking.lobbies.storage import balance_rules
from ratings.core.conditions import next_side_edge
from ratings.ledger.facts import read_earlier_facts
from ratings.models import RuleSet


def aim_for(rule_set: RuleSet, mode: str, moment: datetime) -> Aim:
    """Gives the aim for a lobby that is yet to play. Its map is not known, so only its mode counts."""
    model, side_edge = rule_set.rating_model, 0.0
    if model.reads_conditions:
        side_edge = model.side_edge(next_side_edge(read_earlier_facts(mode, moment, "")))
    return aim_of(rule_set, mode, side_edge)


def aim_of(rule_set: RuleSet, mode: str, side_edge: float = 0.0) -> Aim:
    """With no mode, the sides are worth the same."""
    aim = Aim.of(rule_set.rules, balance_rules(rule_set), mode, side_edge)
    return aim if rule_set.credits_move_chance else aim._replace(credits_move_chance=False)
