"""A lobby as it stands now, and who is asking about it."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import chain, count
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, QuerySet
from more_itertools import map_reduce

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.errors import NotFound
from matchmaking.lobbies.storage import MEMBER
from matchmaking.models import ApiKey, Lobby, LobbyChange, ReceivedResult
from ratings.core.records import SIDES
from ratings.models import Match, Player
from ratings.players.identities import people_of, present_match_id

# It is a server's key, or someone on a page.
Requester = ApiKey | Actor | None


class State(StrEnum):
    OPEN = "open"
    FINISHED = "finished"
    CANCELLED = "cancelled"


class Place(NamedTuple):
    player: int
    # Those who share it are a party.
    position: int
    team: int | None
    joined_late: bool


def find_lobby(match_id: str) -> Lobby:
    lobby = None
    if "\x00" not in match_id:
        lobby = Lobby.objects.filter(external_id=match_id).first()
        lobby = lobby or Lobby.objects.filter(external_id=present_match_id(match_id)).first()
    if lobby is None:
        raise NotFound("match_id: no lobby has this id.")
    return lobby


def free_match_id(stem: str) -> str:
    """Returns this id, or a numbered one if it is taken. Hold `ratings_lock`."""
    ids = chain([stem], (f"{stem}-{number}" for number in count(2)))
    taken = {
        match_id
        for model, field in ((Lobby, "external_id"), (Match, "external_id"), (ReceivedResult, "claimed_id"))
        for match_id in model._base_manager.filter(**{f"{field}__range": (stem, f"{stem}.")}).values_list(
            field, flat=True
        )
    }
    return next(match_id for match_id in ids if match_id not in taken)


def match_of(lobby: Lobby) -> Match | None:
    return Match.objects.filter(external_id=lobby.external_id, has_result=True).first()


def state_of(lobby: Lobby) -> State:
    """Reads it afresh, however old `lobby` is."""
    is_finished, is_cancelled = Lobby.objects.values_list(is_reported(), "cancelled").get(pk=lobby.pk)
    if is_finished:
        return State.FINISHED
    return State.CANCELLED if is_cancelled else State.OPEN


def places_in(lobby: Lobby) -> list[Place]:
    """Lists the places in join order."""
    return _in_order(
        list(map(Place._make, lobby.parties.values_list(MEMBER, "position", "team", "joined_late")))
    )


def places_before(change: LobbyChange) -> list[Place]:
    """Follows any merge since."""
    people = people_of([player for player, *_ in change.before])
    return _in_order([Place(people[player], *rest) for player, *rest in change.before])


def parties_of(places: Sequence[Place]) -> list[list[int]]:
    return list(map_reduce(places, lambda place: place.position, lambda place: place.player).values())


def sides_of(places: Sequence[Place]) -> list[list[int]]:
    return [[place.player for place in places if place.team == side] for side in SIDES]


def players_by_key(places: Sequence[Place]) -> dict[int, Player]:
    return Player.with_hidden.in_bulk([place.player for place in places])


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


def is_reported() -> Exists:
    """Says whether a lobby has its result."""
    return Exists(Match.objects.filter(external_id=OuterRef("external_id"), has_result=True))


def lobbies_without_result() -> QuerySet[Lobby]:
    return Lobby.objects.filter(~is_reported())
