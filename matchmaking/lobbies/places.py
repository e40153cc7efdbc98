"""Where a lobby has each player, now and before each of its changes."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet
from more_itertools import map_reduce

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.db.prepared import prepared
from matchmaking.lobbies.storage import MEMBER
from matchmaking.models import ApiKey, Lobby, LobbyChange, Party
from ratings.core.records import SIDES
from ratings.models import Player
from ratings.players.identities import people_of

# It is a server's key, or someone on a page.
Requester = ApiKey | Actor | None


class Place(NamedTuple):
    player: int
    # Those who share it are a party.
    position: int
    team: int | None
    joined_late: bool


def places_in(lobby: Lobby) -> list[Place]:
    """Lists the places in join order."""
    return _in_order(list(map(Place._make, _stored_places(lobby.pk))))


def places_before(change: LobbyChange) -> list[Place]:
    """Follows any merge since."""
    people = people_of([player for player, *_ in change.before])
    return _in_order([Place(people[player], *rest) for player, *rest in change.before])


def parties_of(places: Sequence[Place]) -> list[list[int]]:
    return list(map_reduce(places, lambda place: place.position, lambda place: place.player).values())


def sides_of(places: Sequence[Place]) -> list[list[int]]:
    return [[place.player for place in places if place.team == side] for side in SIDES]


def players_by_key(keys: Collection[int]) -> dict[int, Player]:
    return {player.pk: player for player in _players(keys)}


def record_change(
    lobby: Lobby, kind: LobbyChange.Kind, by: Requester, before: Sequence[Place], **details: Any
) -> LobbyChange:
    user = by.user if isinstance(by, Actor) else None
    if isinstance(by, Actor):
        audit(by, f"Changed a lobby: {kind.label.lower()}", lobby)
    return lobby.changes.create(kind=kind, server=server_among(by), user=user, before=before, **details)


def server_among(by: Requester) -> ApiKey | None:
    return by if isinstance(by, ApiKey) else None


def _in_order(places: list[Place]) -> list[Place]:
    """Accounts that have been merged since hold one place."""
    first_places: dict[int, Place] = {}
    for place in sorted(places, key=lambda place: (place.position, place.player)):
        first_places.setdefault(place.player, place)
    return list(first_places.values())


@prepared
def _stored_places(lobby: int) -> QuerySet[Party, Any]:
    return Party.objects.filter(lobby=lobby).values_list(MEMBER, "position", "team", "joined_late")


@prepared
def _players(keys: Collection[int]) -> QuerySet[Player]:
    return Player.with_hidden.filter(pk__among=keys)
