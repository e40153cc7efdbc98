"""Stores lobbies with their parties and decision records."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from django.db.models import Case, Q, QuerySet, When
from django.db.models.functions import Coalesce

from elefrac_admin.db.bulk import insert_rows
from elefrac_admin.db.prepared import prepared
from matchmaking.core.decisions import Decision
from matchmaking.core.makers import Maker
from matchmaking.core.parties import LobbyPlace
from matchmaking.core.rules import BalanceRules
from matchmaking.lobbies.signals import players_entered
from matchmaking.models import BalanceDecision, Lobby, Party
from ratings.core.reports import MatchReport
from ratings.models import RuleSet
from ratings.players.identities import known_people

# A party member's key, through any merge since.
MEMBER = Coalesce("members__merged_into", "members")
# Sides that these made are no proposal of ours, so a result that departs from them is no concern.
NOT_OURS = [Maker.ELSEWHERE]
# The side that the console sent a party to, if it did.
PROPOSED_TEAM = Case(When(~Q(lobby__maker__in=NOT_OURS), then="team"))


class NewLobby(NamedTuple):
    lobby: Lobby
    parties: Sequence[Sequence[int]]
    decision: Decision | None
    # If something other than the balancer chose the sides, these are the players on side 1.
    team_1: Collection[int] = ()

    def team_of(self, player: int) -> int | None:
        team_1 = self.team_1 or (self.decision.chosen.team_1 if self.decision else ())
        return (1 if player in team_1 else 2) if team_1 else None


def balance_rules(rule_set: RuleSet) -> BalanceRules:
    return BalanceRules(**rule_set.balancing)


def store_lobbies(new_lobbies: Sequence[NewLobby], rule_set: RuleSet, *, are_past: bool = False) -> None:
    """The players of a lobby that is told of afterwards may be waiting for another game by now."""
    for new in new_lobbies:
        if new.decision and not new.team_1:
            new.lobby.maker = Maker.BALANCER
    Lobby.objects.bulk_create(new.lobby for new in new_lobbies)
    # A wave can have 10,000 parties, and other writers wait meanwhile, so the rest are not made as models.
    decisions = [
        (lobby.pk, rule_set.pk, decision.balancer, decision.to_json())
        for lobby, _, decision, _ in new_lobbies
        if decision
    ]
    insert_rows(BalanceDecision, ("lobby", "rule_set", "balancer", "record"), decisions)
    parties = {
        (new.lobby.pk, position): (new.team_of(players[0]), players)
        for new in new_lobbies
        for position, players in enumerate(new.parties, 1)
    }
    rows = [(*place, team, False) for place, (team, _) in parties.items()]
    insert_rows(Party, ("lobby", "position", "team", "joined_late"), rows)
    stored = _parties_in([new.lobby.pk for new in new_lobbies])
    _store_members((key, parties[lobby, position][1]) for key, lobby, position in stored)
    if not are_past:
        people = {player for _, players in parties.values() for player in players}
        players_entered.send(Lobby, people=people)


def store_parties(parties: Sequence[tuple[Party, Sequence[int]]]) -> None:
    Party.objects.bulk_create(party for party, _ in parties)
    _store_members((party.pk, players) for party, players in parties)


@prepared
def _parties_in(lobbies: Collection[int]) -> QuerySet[Party, tuple[int, int, int]]:
    return Party.objects.filter(lobby__among=lobbies).values_list("pk", "lobby", "position")


def _store_members(parties: Iterable[tuple[int, Sequence[int]]]) -> None:
    memberships = [(party, player) for party, players in parties for player in players]
    insert_rows(Party.members.through, ("party", "player"), memberships)


def lobby_places(match_ids: Collection[str]) -> dict[str, dict[int, LobbyPlace]]:
    """Gives, for each match id, where its lobby had each player. That is empty with no lobby."""
    rows = _members_of(match_ids)
    sizes = Counter((match_id, position) for match_id, position, _, _ in rows)
    places: dict[str, dict[int, LobbyPlace]] = defaultdict(dict)
    for match_id, position, player, team in rows:
        places[match_id][player] = LobbyPlace(team, position if sizes[match_id, position] > 1 else None)
    return places


@prepared
def _members_of(match_ids: Collection[str]) -> QuerySet[Party, Any]:
    members = Party.objects.filter(lobby__external_id__among=match_ids).order_by()
    return members.values_list("lobby__external_id", "position", MEMBER, PROPOSED_TEAM)


def with_lobby_parties(reports: Sequence[MatchReport]) -> list[MatchReport]:
    """A report that names no party takes its lobby's. It keeps its fingerprint, so a retry is still known."""
    silent = [r.match_id for r in reports if all(line.party_id is None for line in r.humans)]
    lobbies = lobby_places(silent) if silent else {}
    with_parties = {id_ for id_, places in lobbies.items() if any(place.party for place in places.values())}
    if not with_parties:
        return list(reports)
    people = known_people(line.player_id for r in reports if r.match_id in with_parties for line in r.humans)

    def in_parties(report: MatchReport) -> MatchReport:
        lines = []
        for line in report.lines:
            person = None if line.is_bot else people.get(line.player_id)
            place = lobbies[report.match_id].get(person or 0)
            lines.append(line._replace(party_id=str(place.party)) if place and place.party else line)
        return report._replace(lines=tuple(lines), pinned_fingerprint=report.fingerprint())

    return [in_parties(report) if report.match_id in with_parties else report for report in reports]
