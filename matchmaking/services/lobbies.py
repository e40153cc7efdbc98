"""Stores lobbies with their parties and decision records."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.db.models.functions import Coalesce

from elefrac_admin.db.bulk import insert_rows
from matchmaking.core.decisions import Decision
from matchmaking.core.rules import BalanceRules
from matchmaking.models import BalanceDecision, Lobby, Party
from ratings.models import RuleSet

# A party member's key, through any merge since.
MEMBER = Coalesce("members__merged_into", "members")


class NewLobby(NamedTuple):
    lobby: Lobby
    parties: Sequence[Sequence[int]]
    decision: Decision | None


def balance_rules(rule_set: RuleSet) -> BalanceRules:
    return BalanceRules(**rule_set.balancing)


def store_lobbies(new_lobbies: Sequence[NewLobby], rule_set: RuleSet) -> None:
    Lobby.objects.bulk_create(new.lobby for new in new_lobbies)
    BalanceDecision.objects.bulk_create(
        BalanceDecision(
            lobby=lobby,
            rule_set=rule_set,
            balancer=decision.balancer,
            record=decision.to_json(),
        )
        for lobby, _, decision in new_lobbies
        if decision
    )
    store_parties(
        [
            (
                Party(
                    lobby=lobby,
                    position=position,
                    team=decision.chosen.team_of(players[0]) if decision else None,
                ),
                players,
            )
            for lobby, parties, decision in new_lobbies
            for position, players in enumerate(parties, 1)
        ]
    )


def store_parties(parties: Sequence[tuple[Party, Sequence[int]]]) -> None:
    Party.objects.bulk_create(party for party, _ in parties)
    memberships = [(party.pk, player) for party, players in parties for player in players]
    insert_rows(Party.members.through, ("party", "player"), memberships)


def proposed_sides(match_ids: Collection[str]) -> dict[str, dict[int, int]]:
    """For each match id, the side that each player was sent to. Empty where no lobby was balanced."""
    sides: dict[str, dict[int, int]] = defaultdict(dict)
    parties = Party.objects.filter(lobby__external_id__among=match_ids).order_by()
    for match_id, player, team in parties.values_list("lobby__external_id", MEMBER, "team"):
        if team:
            sides[match_id][player] = team
    return sides
