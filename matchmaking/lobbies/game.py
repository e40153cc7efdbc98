"""A game is a lobby and, once that has a result, its match. Here alone is it worked out how one stands.

1. Until there is a result, its players and sides are the lobby's.
2. From then on they are the match's, corrections included.
3. The sides keep the numbers that the lobby gave them, though a scoreboard may use the other ones.

Nothing else stores any of this. Decision records, drafts and waves only tell how sides were once chosen.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count

from django.db.models import Case, Exists, OuterRef, QuerySet, TextChoices, Value, When
from more_itertools import first

from elefrac_admin.db.prepared import prepared
from elefrac_admin.errors import Conflict, NotFound
from matchmaking.lobbies.places import Place, places_in, players_by_key, sides_of
from matchmaking.models import Lobby, LobbyChange, ReceivedResult
from ratings.core.records import SIDES, Winner
from ratings.models import Match, Player
from ratings.players.identities import present_match_id

Move = LobbyChange.Kind


class State(TextChoices):
    OPEN = "open", "No result yet"
    FINISHED = "finished"
    VOIDED = "voided"
    CANCELLED = "cancelled", "Called off"


# An admin's corrections and filings change a game's match, and its state follows from that.
MOVES: dict[State, set[Move]] = {
    State.OPEN: {Move.JOIN, Move.LEAVE, Move.SUBSTITUTE, Move.TRADE, Move.REROLL, Move.CANCEL, Move.RESULT},
    State.FINISHED: {Move.TAKE_BACK},
    State.VOIDED: set(),
    State.CANCELLED: set(),
}


@dataclass(frozen=True)
class Game:
    """Players are given by key. Merged accounts count as one player."""

    lobby: Lobby
    state: State
    # Where the lobby has each player, in join order.
    places: list[Place]
    match: Match | None
    # Who is playing or, once there is a result, who did.
    people: list[int]
    sides: list[list[int]]
    # Its match calls side 1 what the game calls side 2.
    is_renumbered: bool = False

    @property
    def is_open(self) -> bool:
        return self.state == State.OPEN

    @property
    def winner(self) -> Winner | None:
        """A voided game has none."""
        if self.state != State.FINISHED or self.match is None or self.match.winner is None:
            return None
        winner = self.match.winner
        return Winner(3 - winner if winner and self.is_renumbered else winner)

    @property
    def scores(self) -> tuple[float, float] | None:
        if self.match is None or self.match.team_1_score is None or self.match.team_2_score is None:
            return None
        first, second = self.match.team_1_score, self.match.team_2_score
        return (second, first) if self.is_renumbered else (first, second)

    @property
    def map(self) -> str:
        return (self.match and self.match.map) or self.lobby.map

    @property
    def outcome(self) -> str:
        """Says in a few words how it stands."""
        if self.winner is None:
            return self.state.label
        return f"Side {self.winner.value} won" if self.winner else "Draw"

    @cached_property
    def players(self) -> dict[int, Player]:
        return players_by_key(self.people)

    @property
    def line_ups(self) -> list[list[Player]]:
        """Each side is in the order of its names, which says nothing of ratings."""
        return [
            sorted((self.players[key] for key in side), key=lambda player: player.name.casefold())
            for side in self.sides
        ]

    def side_of(self, person: int) -> int | None:
        return next((side for side, keys in zip(SIDES, self.sides, strict=True) if person in keys), None)

    def allows(self, move: Move) -> bool:
        return move in MOVES[self.state]

    def require(self, move: Move) -> None:
        if not self.allows(move):
            raise Conflict(f"This lobby is {self.state.value}, so nothing was changed.")


def game_of(lobby: Lobby) -> Game:
    """Reads it afresh, however old `lobby` is. To act on it, hold `ratings_lock`."""
    state = State(*_state_of(lobby.pk))
    match = match_of(lobby) if state in (State.FINISHED, State.VOIDED) else None
    places = places_in(lobby)
    in_lobby, proposed = [place.player for place in places], sides_of(places)
    if match is None:
        return Game(lobby, state, places, None, in_lobby, proposed)

    teams = dict(match.participants.exclude(player=None).order_by("pk").values_list("player", "team"))
    people = [key for key in dict.fromkeys([*in_lobby, *teams]) if key in teams]
    played = [[key for key in people if teams[key] == side] for side in SIDES]
    is_renumbered = _in_common(proposed, played[::-1]) > _in_common(proposed, played)
    return Game(lobby, state, places, match, people, played[::-1] if is_renumbered else played, is_renumbered)


def state_in_sql(path: str = "") -> Case:
    """Gives a list the `State` of each row's game. `path` leads to the lobby, as `lobby__` does."""
    return Case(
        When(Exists(_its_match(path).filter(voided=True)), then=Value(State.VOIDED.value)),
        When(Exists(_its_match(path)), then=Value(State.FINISHED.value)),
        When(**{f"{path}cancelled": True}, then=Value(State.CANCELLED.value)),
        default=Value(State.OPEN.value),
    )


def is_reported() -> Exists:
    """Says whether a lobby has its result."""
    return Exists(_its_match(""))


def lobbies_without_result() -> QuerySet[Lobby]:
    return Lobby.objects.filter(~is_reported())


def match_of(lobby: Lobby) -> Match | None:
    return first(_results_under(lobby.external_id), None)


def lobby_called(match_id: str) -> Lobby | None:
    return first(_lobbies_called(match_id), None)


def find_lobby(match_id: str) -> Lobby:
    """It also follows an id that an erasure has changed."""
    lobby = None if "\x00" in match_id else lobby_called(match_id) or lobby_called(present_match_id(match_id))
    if lobby is None:
        raise NotFound("match_id: no lobby has this id.")
    return lobby


def free_match_id(stem: str) -> str:
    """Returns this id, or a numbered one if it is taken. Hold `ratings_lock`."""
    ids = chain([stem], (f"{stem}-{number}" for number in count(2)))
    taken = set(_ids_between(stem, f"{stem}."))
    return next(match_id for match_id in ids if match_id not in taken)


@prepared
def _state_of(lobby: int) -> QuerySet[Lobby, str]:
    return Lobby.objects.filter(pk=lobby).values_list(state_in_sql(), flat=True)


@prepared
def _lobbies_called(match_id: str) -> QuerySet[Lobby]:
    return Lobby.objects.filter(external_id=match_id)


@prepared
def _results_under(match_id: str) -> QuerySet[Match]:
    return Match.objects.filter(external_id=match_id, has_result=True)


@prepared
def _ids_between(low: str, high: str) -> QuerySet[Lobby, str]:
    lobbies = Lobby.objects.filter(external_id__range=(low, high))
    matches = Match.with_hidden.filter(external_id__range=(low, high))
    results = ReceivedResult.with_hidden.filter(claimed_id__range=(low, high))
    others = matches.values_list("external_id"), results.values_list("claimed_id")
    return lobbies.values_list("external_id", flat=True).union(*others, all=True)


def _its_match(path: str) -> QuerySet[Match]:
    return Match.objects.filter(external_id=OuterRef(f"{path}external_id"), has_result=True)


def _in_common(ours: list[list[int]], theirs: list[list[int]]) -> int:
    return sum(len(set(one) & set(other)) for one, other in zip(ours, theirs, strict=True))
