"""Answers a game server's requests for sides. Asking again always gets the same answer."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.utils import timezone

from elefrac_admin.errors import Conflict, NotFound, Refusal
from matchmaking.core.decisions import decide
from matchmaking.core.parties import Member, Split, side_for_late_joiners
from matchmaking.core.parties import Party as RatedParty
from matchmaking.core.splits import MAX_PLAYERS
from matchmaking.models import ApiKey, Lobby, Party
from matchmaking.services.lobbies.storage import MEMBER, NewLobby, balance_rules, store_lobbies, store_parties
from ratings.core.records import SIDES
from ratings.models import Generation, Match, is_balanced, mode_label
from ratings.services.facts.changes import Touched
from ratings.services.ledger.generations import ratings_lock
from ratings.services.ledger.standings import standings_at
from ratings.services.ledger.updating import rate_if_latest
from ratings.services.players.identities import people_of, present_match_id, require_distinct
from ratings.services.players.reports import open_accounts


class Place(NamedTuple):
    player: int
    position: int
    team: int | None
    joined_late: bool


class Sides(NamedTuple):
    team_1: list[str] | None
    team_2: list[str] | None
    reason: str = ""


def form_lobby(
    server: ApiKey | None,
    match_id: str,
    mode: str,
    parties: Sequence[Sequence[str]],
    formed_at: datetime | None,
) -> Sides:
    with ratings_lock():
        match_id = present_match_id(match_id)
        keys = _admit(match_id, [player_id for party in parties for player_id in party])
        keyed = [[keys[player_id] for player_id in party] for party in parties]
        lobby = Lobby.objects.filter(external_id=match_id).first()
        if lobby is None:
            lobby = Lobby(
                external_id=match_id, mode=mode, formed_at=formed_at or timezone.now(), server=server
            )
            _balance_and_store(lobby, keyed)
        places = [place for place in _places(lobby) if not place.joined_late]
        stored = {frozenset(s.player for s in places if s.position == place.position) for place in places}
        if lobby.mode != mode or stored != set(map(frozenset, keyed)):
            raise Conflict("match_id: a different lobby already has this id.")

    if lobby.unbalanced_because:
        return Sides(None, None, lobby.unbalanced_because)
    # The answer uses the ids as they were sent, whatever they are an alias of.
    sent = {key: player_id for player_id, key in keys.items()}
    team_1, team_2 = ([sent[place.player] for place in places if place.team == team] for team in SIDES)
    return Sides(team_1, team_2)


def join_lobby(match_id: str, party: Sequence[str]) -> tuple[int | None, str]:
    """The side for a party that comes late or, if the lobby has no sides, the reason."""
    with ratings_lock():
        lobby = Lobby.objects.filter(external_id=present_match_id(match_id)).first()
        if lobby is None:
            raise NotFound("match_id: no lobby has this id.")
        places, keys = _places(lobby), _admit(match_id, party)
        if present := [place for place in places if place.player in keys.values()]:
            if len(present) < len(party) or len({place.team for place in present}) > 1:
                raise Conflict("party: one of its players is already in this lobby, with another party.")
            return present[0].team, lobby.unbalanced_because
        if len(places) + len(party) > MAX_PLAYERS:
            raise Refusal(f"party: a lobby holds at most {MAX_PLAYERS} players.")

        team = None
        if not lobby.unbalanced_because:
            sides = [[place.player for place in places if place.team == side] for side in SIDES]
            side_1, side_2 = _rated(
                Generation.live(), lobby.mode, sides, max(lobby.formed_at, timezone.now())
            )
            team = side_for_late_joiners(Split((side_1,), (side_2,)))
        late = Party(lobby=lobby, position=places[-1].position + 1, team=team, joined_late=True)
        store_parties([(late, list(keys.values()))])
        _review_result_again(lobby)
    return team, lobby.unbalanced_because


def why_not_balanced(mode: str, parties: int) -> str:
    """It is empty for a lobby that is balanced."""
    if not is_balanced(mode):
        return f"{mode_label(mode)} is never balanced."
    return "A lobby of one party cannot be split." if parties < 2 else ""


def _balance_and_store(lobby: Lobby, keyed: Sequence[Sequence[int]]) -> None:
    live, decision = Generation.live(), None
    lobby.unbalanced_because = why_not_balanced(lobby.mode, len(keyed))
    if not lobby.unbalanced_because:
        rated = _rated(live, lobby.mode, keyed, lobby.formed_at)
        decision = decide(rated, lobby.external_id, live.rules, balance_rules(live.rule_set))
    store_lobbies([NewLobby(lobby, keyed, decision)], live.rule_set)
    _review_result_again(lobby)


def _admit(match_id: str, player_ids: Sequence[str]) -> dict[str, int]:
    """The person behind each id."""
    keys = open_accounts(player_ids)
    people = people_of(keys.values())
    require_distinct(match_id, people.values())
    return {player_id: people[key] for player_id, key in keys.items()}


def _review_result_again(lobby: Lobby) -> None:
    """A result that overtook its lobby has yet to be compared with the sides proposed."""
    if match := Match.objects.filter(external_id=lobby.external_id, has_result=True).first():
        rate_if_latest(Touched(since=match.played_at, matches=[match.pk]), "A lobby came after its result")


def _rated(
    live: Generation, mode: str, groups: Sequence[Sequence[int]], moment: datetime
) -> list[RatedParty]:
    standings = standings_at(live, [player for group in groups for player in group], moment, mode)
    return [tuple(Member.of(p, standings[p], live.rules) for p in group) for group in groups]


def _places(lobby: Lobby) -> list[Place]:
    """They come in join order."""
    rows = lobby.parties.values_list(MEMBER, "position", "team", "joined_late")
    return sorted((Place(*row) for row in rows), key=lambda place: (place.position, place.player))
