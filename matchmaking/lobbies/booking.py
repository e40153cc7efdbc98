"""Who is busy in a game, so that nobody is booked twice."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, QuerySet

from elefrac_admin.clock import the_last
from elefrac_admin.errors import Conflict
from matchmaking.core.filing import LONGEST_MATCH
from matchmaking.lobbies.game import Move, lobbies_without_result
from matchmaking.lobbies.storage import MEMBER
from matchmaking.models import Lobby, LobbyChange, Party, Pickup
from ratings.models import Player
from ratings.players.discord_ids import with_linked


def unfinished_games() -> QuerySet[Lobby]:
    """A game whose winner has been named is over, even if that result is held. A take-back reopens it."""
    taken_back = LobbyChange.objects.filter(
        lobby=OuterRef("lobby"), kind=Move.TAKE_BACK, pk__gt=OuterRef("pk")
    )
    has_ended = Exists(
        LobbyChange.objects.filter(~Exists(taken_back), lobby=OuterRef("pk"), kind=Move.RESULT)
    )
    recent = lobbies_without_result().filter(formed_at__range=the_last(LONGEST_MATCH))
    return recent.filter(~has_ended, cancelled=False, written_off=False)


def games_holding(people: Collection[int], among: QuerySet[Lobby] | None = None) -> dict[int, Lobby]:
    """Gives the latest unfinished game of each of these people who has one."""
    keys = list((unfinished_games() if among is None else among).values_list("pk", flat=True))
    if not keys:
        return {}
    places = Party.objects.filter(lobby__among=keys).annotate(person=MEMBER).filter(person__in=people)
    found = dict(places.order_by("lobby_id").values_list("person", "lobby"))
    lobbies = Lobby.objects.in_bulk(found.values())
    return {person: lobbies[key] for person, key in found.items()}


def require_free(people: Collection[int], lobby: Lobby) -> None:
    """Guards a queue's game. A server's own lobby is never refused, because the server knows who is there."""
    if Pickup.objects.filter(lobby=lobby).exists():
        require_no_game(with_linked(people), is_exclusive=lobby.is_exclusive)


def require_no_game(people: Collection[int], *, is_exclusive: bool) -> None:
    """Games that are rolled by hand may overlap, because many bots never report their results."""
    in_the_way = unfinished_games() if is_exclusive else unfinished_games().filter(is_exclusive=True)
    for person, other in games_holding(people, in_the_way).items():
        raise Conflict(
            f"{Player.with_hidden.get(pk=person)} is in the game {other}, which has no result yet."
        )
