"""Who is busy in a game, so that nobody is booked twice."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from elefrac_admin.clock import the_last
from elefrac_admin.db.prepared import prepared
from elefrac_admin.errors import Conflict
from matchmaking.core.filing import LONGEST_MATCH
from matchmaking.lobbies.game import Move, lobbies_without_result
from matchmaking.lobbies.storage import MEMBER
from matchmaking.models import Lobby, LobbyChange, Party, Pickup
from ratings.models import Player
from ratings.players.discord_ids import with_linked


def unfinished_games() -> QuerySet[Lobby]:
    return _unfinished_between(*the_last(LONGEST_MATCH))


def games_holding(people: Collection[int], among: QuerySet[Lobby] | None = None) -> dict[int, Lobby]:
    """Gives the latest unfinished game of each of these people who has one."""
    if among is None:
        keys = _keys_of_unfinished(*the_last(LONGEST_MATCH))
    else:
        keys = list(among.values_list("pk", flat=True))
    found = dict(_lobbies_of(people, keys)) if keys else {}
    lobbies = Lobby.objects.in_bulk(found.values())
    return {person: lobbies[key] for person, key in found.items()}


def require_free(people: Collection[int], lobby: Lobby) -> None:
    """Guards a queue's game. A server's own lobby is never refused, because the server knows who is there."""
    if _pickups_of(lobby.pk):
        require_no_game(people, is_exclusive=lobby.is_exclusive)


def require_no_game(people: Collection[int], *, is_exclusive: bool) -> None:
    """Games that are rolled by hand may overlap, because many bots never report their results."""
    in_the_way = unfinished_games() if is_exclusive else unfinished_games().filter(is_exclusive=True)
    for person, other in games_holding(with_linked(people), in_the_way).items():
        raise Conflict(
            f"{Player.with_hidden.get(pk=person)} is in the game {other}, which has no result yet."
        )


def _unfinished_between(earliest: datetime, latest: datetime) -> QuerySet[Lobby]:
    """A game whose winner has been named is over, even if that result is held. A take-back reopens it."""
    taken_back = LobbyChange.objects.filter(
        lobby=OuterRef("lobby"), kind=Move.TAKE_BACK, pk__gt=OuterRef("pk")
    )
    has_ended = Exists(
        LobbyChange.objects.filter(~Exists(taken_back), lobby=OuterRef("pk"), kind=Move.RESULT)
    )
    recent = lobbies_without_result().filter(formed_at__range=(earliest, latest))
    return recent.filter(~has_ended, cancelled=False, written_off=False)


@prepared
def _keys_of_unfinished(earliest: datetime, latest: datetime) -> QuerySet[Lobby, int]:
    return _unfinished_between(earliest, latest).values_list("pk", flat=True)


@prepared
def _lobbies_of(people: Collection[int], lobbies: Collection[int]) -> QuerySet[Party, Any]:
    places = Party.objects.filter(lobby__among=lobbies).annotate(person=MEMBER).filter(person__among=people)
    return places.order_by("lobby_id").values_list("person", "lobby")


@prepared
def _pickups_of(lobby: int) -> QuerySet[Pickup, int]:
    return Pickup.objects.filter(lobby=lobby).values_list("pk", flat=True)
