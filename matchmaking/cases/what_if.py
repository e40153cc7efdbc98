"""Other splits of a lobby that has played, for a moderator to try."""

from collections.abc import Mapping
from typing import NamedTuple

from matchmaking.core.aims import Aim, best_splits
from matchmaking.core.decisions import Option, appraise
from matchmaking.core.parties import Split, join_order_split, members
from matchmaking.core.splits import MAX_PLAYERS
from matchmaking.reviews.match import MatchReview
from ratings.core.records import SIDES
from ratings.models import Player

TRIED_CREDIT = 150
BALANCERS = {
    "live": "The live rules",
    "closest": "Closest split",
    "credit": f"Closest, with {TRIED_CREDIT} points for a missing player",
    "even_chance": "Even win chance",
    "join_order": "Join order",
}
_AIMS = {
    "closest": Aim(),
    "credit": Aim(TRIED_CREDIT),
    "even_chance": Aim(even_chance=True, credits_move_chance=False),
}


class WhatIf(NamedTuple):
    """Each party with the side that it is tried on. `option` is `None` while a side is empty."""

    parties: list[tuple[list[Player], int]]
    balancers: dict[str, str]
    option: Option | None
    played: Option
    prices_head_count: bool

    @property
    def chance(self) -> float | None:
        return self._chance_of(self.option) if self.option else None

    @property
    def played_chance(self) -> float | None:
        return self._chance_of(self.played)

    def _chance_of(self, option: Option) -> float | None:
        """No chance is shown that ignores the head count."""
        return option.win_chance if self.prices_head_count or not option.players_short else None


def what_if(review: MatchReview, balancer: str, sides: Mapping[str, str]) -> WhatIf | None:
    """Tries a balancer's split of the parties that played, or else the one in `sides`, by party number."""
    if not review.played or sum(review.played.split.sizes) > MAX_PLAYERS:
        return None
    played, aim, as_played = review.played
    rules, parties = review.generation.rules, played.parties
    joined = review.balancing.decision.parties if review.balancing and review.balancing.record else []
    possible = {"join_order": bool(joined), "even_chance": review.generation.model.values_parties}
    possible["live"] = aim not in _AIMS.values() and not aim.is_plain
    balancers = {key: label for key, label in BALANCERS.items() if possible.get(key, True)}

    start = as_played
    if balancer in balancers:
        if balancer == "join_order":
            position = {member.player: number for number, member in enumerate(members(joined))}
            in_order = sorted(parties, key=lambda party: position.get(party[0].player, len(position)))
            split = join_order_split(in_order)
        else:
            split = best_splits(parties, 1, rules, _AIMS.get(balancer, aim))[0]
        start, sides = appraise(split, rules).facing(as_played), {}
        if balancer == "live" and aim.minds_sides:
            start = appraise(split.swapped() if aim.is_better_swapped(split, rules) else split, rules)

    teams = {
        party: 1 if sides.get(f"party-{number}", str(start.team_of(party[0].player))) == "1" else 2
        for number, party in enumerate(parties)
    }
    tried = Split(*(tuple(party for party in parties if teams[party] == side) for side in SIDES))
    seated = (seat.participant.player for seat in review.seats)
    players = {player.pk: player for player in seated if player}
    rows = [([players[member.player] for member in party], team) for party, team in teams.items()]
    option = appraise(tried, rules, aim) if all(tried) else None
    option = as_played if option and option.same_sides(as_played) else option
    return WhatIf(rows, balancers, option, as_played, review.generation.rule_set.prices_head_count)
