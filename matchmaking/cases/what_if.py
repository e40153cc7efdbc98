"""Other splits of a lobby that has played, for a moderator to try."""

from collections.abc import Mapping
from typing import NamedTuple

from matchmaking.core.aims import best_splits
from matchmaking.core.decisions import Option, appraise
from matchmaking.core.parties import Split, join_order_split, members
from matchmaking.core.rules import BalanceRules
from matchmaking.core.splits import MAX_PLAYERS
from matchmaking.reviews.match import MatchReview
from ratings.core.records import SIDES
from ratings.models import Player

TRIED_CREDIT = 150
BALANCERS = {
    "closest": "Closest split",
    "credit": f"Closest, with {TRIED_CREDIT} points for a missing player",
    "even_chance": "Even win chance",
    "join_order": "Join order",
}


class WhatIf(NamedTuple):
    """Each party with the side that it is tried on. `option` is `None` while a side is empty."""

    parties: list[tuple[list[Player], int]]
    balancers: dict[str, str]
    option: Option | None
    played: Option


def what_if(review: MatchReview, balancer: str, sides: Mapping[str, str]) -> WhatIf | None:
    """Tries a balancer's split of the parties that played, or else the one in `sides`, by party number."""
    played = review.played
    if not played or sum(played.sizes) > MAX_PLAYERS:
        return None
    rules, parties = review.generation.rules, played.parties
    joined = review.balancing.decision.parties if review.balancing and review.balancing.record else []
    possible = {"join_order": bool(joined), "even_chance": review.generation.model.values_parties}
    balancers = {key: label for key, label in BALANCERS.items() if possible.get(key, True)}

    start = as_played = appraise(played, rules)
    if balancer in balancers:
        if balancer == "join_order":
            position = {member.player: number for number, member in enumerate(members(joined))}
            in_order = sorted(parties, key=lambda party: position.get(party[0].player, len(position)))
            split = join_order_split(in_order)
        else:
            credit = TRIED_CREDIT if balancer == "credit" else 0
            balance = BalanceRules(credit, even_chance=balancer == "even_chance")
            split = best_splits(parties, 1, rules, balance)[0]
        start, sides = appraise(split, rules).facing(as_played), {}

    teams = {
        party: 1 if sides.get(f"party-{number}", str(start.team_of(party[0].player))) == "1" else 2
        for number, party in enumerate(parties)
    }
    tried = Split(*(tuple(party for party in parties if teams[party] == side) for side in SIDES))
    seated = (seat.participant.player for seat in review.seats)
    players = {player.pk: player for player in seated if player}
    rows = [([players[member.player] for member in party], team) for party, team in teams.items()]
    return WhatIf(rows, balancers, appraise(tried, rules) if all(tried) else None, as_played)
