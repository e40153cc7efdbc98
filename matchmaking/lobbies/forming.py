"""Answers requests for sides. Asking again always gets the same answer."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from django.utils import timezone

from elefrac_admin.errors import Conflict
from matchmaking.core.decisions import Decision, decide
from matchmaking.core.parties import Member
from matchmaking.core.parties import Party as RatedParty
from matchmaking.core.splits import MAX_PLAYERS
from matchmaking.lobbies.aiming import aim_for
from matchmaking.lobbies.game import lobby_called, match_of
from matchmaking.lobbies.places import (
    parties_of,
    places_before,
    places_in,
    sides_of,
)
from matchmaking.lobbies.storage import NewLobby, balance_rules, store_lobbies
from matchmaking.lobbies.wishes import wishes_of
from matchmaking.models import ApiKey, Lobby
from ratings.core.reports import MAX_ROSTER
from ratings.ledger.changes import Touched
from ratings.ledger.generations import ratings_lock
from ratings.ledger.standings import standings_at
from ratings.ledger.updating import rate_if_latest
from ratings.models import Generation, is_balanced, mode_label
from ratings.players.identities import known_people, present_match_id, require_distinct
from ratings.players.reports import open_accounts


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
    keep_apart: Sequence[Sequence[str]] = (),
) -> Sides:
    """A pair in `keep_apart` counts only if both of its players are in the lobby."""
    with ratings_lock():
        match_id = present_match_id(match_id)
        keys = admit(match_id, [player_id for party in parties for player_id in party])
        keyed = [[keys[player_id] for player_id in party] for party in parties]
        lobby, first_change = lobby_called(match_id), None
        if lobby is None:
            lobby = Lobby(
                external_id=match_id, mode=mode, formed_at=formed_at or timezone.now(), server=server
            )
            lobby.keep_apart = pairs_by_key(keep_apart, keys)
            balance_and_store(lobby, keyed)
        else:
            first_change = lobby.changes.first()
        as_formed = places_before(first_change) if first_change else places_in(lobby)
        places = [place for place in as_formed if not place.joined_late]
        if lobby.mode != mode or set(map(frozenset, parties_of(places))) != set(map(frozenset, keyed)):
            raise Conflict("match_id: a different lobby already has this id.")

    if lobby.unbalanced_because:
        return Sides(None, None, lobby.unbalanced_because)
    # The answer uses the ids as they were sent, whatever they are an alias of.
    sent = {key: player_id for player_id, key in keys.items()}
    team_1, team_2 = ([sent[player] for player in side] for side in sides_of(places))
    return Sides(team_1, team_2)


def pairs_by_key(pairs: Sequence[Sequence[str]], keys: Mapping[str, int]) -> list[list[int]]:
    return [[keys[a], keys[b]] for a, b in pairs if a in keys and b in keys]


def most_players_in(mode: str) -> int:
    """Only the balancer needs a lobby to be small."""
    return MAX_PLAYERS if is_balanced(mode) else MAX_ROSTER


def why_not_balanced(mode: str, parties: int) -> str:
    """The reason is empty for a lobby that is balanced."""
    if not is_balanced(mode):
        return f"{mode_label(mode)} is never balanced."
    return "A lobby of one party cannot be split." if parties < 2 else ""


def balance_and_store(lobby: Lobby, parties: Sequence[Sequence[int]]) -> None:
    live = Generation.live()
    lobby.unbalanced_because = why_not_balanced(lobby.mode, len(parties))
    decision = None if lobby.unbalanced_because else decide_for(lobby, parties, live, lobby.formed_at)
    store_lobbies([NewLobby(lobby, parties, decision)], live.rule_set)
    review_result_again(lobby)


def decide_for(
    lobby: Lobby,
    parties: Sequence[Sequence[int]],
    live: Generation,
    moment: datetime,
    had: Collection[Collection[int]] = (),
) -> Decision:
    balance = balance_rules(live.rule_set)
    wishes = wishes_of(lobby, {player for party in parties for player in party}, balance)._replace(had=had)
    rated = rated_groups(live, lobby.mode, parties, moment)
    aim = aim_for(live.rule_set, lobby.mode, moment)
    return decide(rated, lobby.external_id, live.rules, balance, wishes=wishes, aim=aim)


def admit(match_id: str, player_ids: Sequence[str]) -> dict[str, int]:
    """Returns the person behind each id, and opens an account for any that is new."""
    people = known_people(player_ids)
    if newcomers := [player_id for player_id in player_ids if player_id not in people]:
        open_accounts(newcomers)
        people |= known_people(newcomers)
    require_distinct(match_id, people.values())
    return people


def review_result_again(lobby: Lobby) -> None:
    """A result that overtook its lobby has yet to be compared with the sides proposed."""
    if match := match_of(lobby):
        rate_if_latest(Touched(since=match.played_at, matches=[match.pk]), "A lobby came after its result")


def rated_groups(
    live: Generation, mode: str, groups: Sequence[Sequence[int]], moment: datetime
) -> list[RatedParty]:
    standings = standings_at(live, [player for group in groups for player in group], moment, mode)
    return [tuple(Member.of(p, standings[p], live.rules) for p in group) for group in groups]
