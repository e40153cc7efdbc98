"""Stores lobbies with their parties and decision records."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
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
    # A wave can have 10,000 parties, and other writers wait meanwhile, so the rest are not made as models.
    decisions = [
        (lobby.pk, rule_set.pk, decision.balancer, decision.to_json())
        for lobby, _, decision in new_lobbies
        if decision
    ]
    insert_rows(BalanceDecision, ("lobby", "rule_set", "balancer", "record"), decisions)
    parties = {
        (lobby.pk, position): (decision.chosen.team_of(players[0]) if decision else None, players)
        for lobby, its_parties, decision in new_lobbies
        for position, players in enumerate(its_parties, 1)
    }
    rows = [(*place, team, False) for place, (team, _) in parties.items()]
    insert_rows(Party, ("lobby", "position", "team", "joined_late"), rows)
    stored = Party.objects.filter(lobby__among=[new.lobby.pk for new in new_lobbies])
    _store_members(
        (key, parties[lobby, position][1])
        for key, lobby, position in stored.values_list("pk", "lobby", "position")
    )


def store_parties(parties: Sequence[tuple[Party, Sequence[int]]]) -> None:
    Party.objects.bulk_create(party for party, _ in parties)
    _store_members((party.pk, players) for party, players in parties)


def _store_members(parties: Iterable[tuple[int, Sequence[int]]]) -> None:
    memberships = [(party, player) for party, players in parties for player in players]
    insert_rows(Party.members.through, ("party", "player"), memberships)


def proposed_sides(match_ids: Collection[str]) -> dict[str, dict[int, int]]:
    """For each match id, the side that each player was sent to. Empty where no lobby was balanced."""
    sides: dict[str, dict[int, int]] = defaultdict(dict)
    parties = Party.objects.filter(lobby__external_id__among=match_ids).order_by()
    for match_id, player, team in parties.values_list("lobby__external_id", MEMBER, "team"):
        if team:
            sides[match_id][player] = team
    return sides
