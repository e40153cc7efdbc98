"""Other splits of a lobby that has played, for a moderator to try."""

from collections.abc import Mapping
from typing import NamedTuple

from matchmaking.core.aims import best_splits
from matchmaking.core.decisions import Option, appraise
from matchmaking.core.parties import Party, Split, join_order_split, members
from matchmaking.core.rules import BalanceRules
from matchmaking.core.splits import MAX_PLAYERS
from matchmaking.services.reviews.match import MatchReview
from ratings.core.rating_models import AnyRules
from ratings.core.team_skill import TeamSkillRules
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
    """Another split of the parties that played: a balancer's, or else the one in `sides`, by party number."""
    if not (played := review.played) or sum(played.sizes) > MAX_PLAYERS:
        return None
    rules, parties = review.generation.rules, list(played.parties)
    record = review.balancing.decision if review.balancing and review.balancing.record else None
    as_played = appraise(played, rules)
    possible = {"join_order": record is not None, "even_chance": isinstance(rules, TeamSkillRules)}
    balancers = {key: label for key, label in BALANCERS.items() if possible.get(key, True)}

    if balancer not in balancers:
        teams = [
            sides.get(f"party-{n}", str(as_played.team_of(p[0].player))) == "1" for n, p in enumerate(parties)
        ]
    else:
        chosen = appraise(
            _split_by(balancer, parties, record.parties if record else [], rules), rules
        ).facing(as_played)
        teams = [party[0].player in chosen.team_1 for party in parties]
    tried = Split(
        *(
            tuple(p for p, first in zip(parties, teams, strict=True) if first == side)
            for side in (True, False)
        )
    )

    players = {
        seat.participant.player_id: seat.participant.player
        for seat in review.seats
        if seat.participant.player
    }
    rows = [
        ([players[m.player] for m in party], 1 if first else 2)
        for party, first in zip(parties, teams, strict=True)
    ]
    return WhatIf(rows, balancers, appraise(tried, rules) if all(tried) else None, as_played)


def _split_by(balancer: str, parties: list[Party], as_they_joined: list[Party], rules: AnyRules) -> Split:
    if balancer != "join_order":
        balance = BalanceRules(
            TRIED_CREDIT if balancer == "credit" else 0, even_chance=balancer == "even_chance"
        )
        return best_splits(parties, 1, rules, balance)[0]
    position = {member.player: number for number, member in enumerate(members(as_they_joined))}
    return join_order_split(sorted(parties, key=lambda party: position.get(party[0].player, len(position))))
