"""Players report their own game. What each says is a claim, until it counts.

1. A claim counts at once if a player says that their own side lost, if a player on each side has made it,
   or if a trustee makes it.
2. Any other counts after 15 minutes, unless someone contradicts it.
3. Claims that contradict each other count for nothing. The game is then disputed, and so is a result that
   a player contradicts after it has counted.
4. No claim counts if the game's players have been given a result under another id, as a game server does.
   The game is closed, and a claim that contradicts that result disputes it.

A player's new claim replaces their last. Any change of the game's sides sets all claims aside.
"""

from datetime import timedelta
from enum import Enum, auto
from typing import NamedTuple

from django.utils import timezone

from elefrac_admin.errors import Conflict, Forbidden, Refusal
from matchmaking.core.filing import LONGEST_MATCH
from matchmaking.lobbies import changing
from matchmaking.lobbies.game import Game, Move, State, game_of
from matchmaking.models import Claim, Lobby, Pickup, ReceivedResult
from matchmaking.results.played import Played, played_by
from matchmaking.results.winners import Outcome, has_someone_twice, report_lobby, require_nobody_twice
from ratings.core.records import SIDES, Winner
from ratings.ledger.generations import ratings_lock
from ratings.models import Match, Player

COUNTS_AFTER = timedelta(minutes=15)
ON_RECORD_AS = "Its result is on record as"


class Standing(Enum):
    WAITS = auto()
    COUNTS = auto()
    DISPUTED = auto()
    # It agrees with a result that is stored under another id.
    ON_RECORD = auto()


class Claimed(NamedTuple):
    standing: Standing
    # The claims that a moderator would have to weigh.
    claims: list[Claim]
    # The game's result, if that is stored under another id.
    elsewhere: Match | None = None


def claim(
    lobby: Lobby,
    player: Player,
    winner: int,
    scores: tuple[float, float] | None = None,
    *,
    is_trustee: bool = False,
) -> Claimed:
    """`winner` and `scores` go by the game's numbers for its sides. Saying the same again changes nothing."""
    with ratings_lock():
        _count_if_due(lobby)
        game = game_of(lobby)
        side = game.side_of(player.pk)
        if side is None and not is_trustee:
            raise Forbidden("Only a player of this game, or a trustee, can report it.")
        if twin := _close_if_on_record(game):
            made = _record(game, player, winner, scores)
            standing = Standing.ON_RECORD if _agrees_with(twin, game, winner) else Standing.DISPUTED
            return Claimed(standing, [made], twin.match)
        if game.state in (State.CANCELLED, State.VOIDED):
            raise Conflict(f"This game is {game.state.label.lower()}, so it has no result.")
        if not all(game.sides):
            raise Refusal("This game has no two sides to choose between.")
        if game.is_open:
            require_nobody_twice(lobby)

        made = _record(game, player, winner, scores)
        claims = standing_claims(lobby)
        if not game.is_open:
            if winner != game.winner:
                return Claimed(Standing.DISPUTED, claims)
            _fill_in_scores(game, claims)
            return Claimed(Standing.COUNTS, claims)

        agreeing = [one for one in claims if one.winner == winner]
        is_contested = len(agreeing) < len(claims)
        concedes = side is not None and winner == 3 - side
        both_sides_agree = {game.side_of(one.player.person_key) for one in agreeing} >= set(SIDES)
        # Nobody settles a dispute about their own game in their own favour.
        settles = is_trustee and not (is_contested and side is not None)
        if concedes or both_sides_agree or settles:
            _count(game, agreeing)
            return Claimed(Standing.COUNTS, claims)
        if is_contested:
            lobby.claims.update(counts_at=None)
            return Claimed(Standing.DISPUTED, claims)
        # A claim that only repeats what is waiting already does not put its deadline off.
        if not lobby.claims.filter(
            winner=winner, moves_seen=made.moves_seen, counts_at__isnull=False
        ).exists():
            lobby.claims.update(counts_at=None)
            lobby.claims.filter(pk=made.pk).update(counts_at=timezone.now() + COUNTS_AFTER)
        return Claimed(Standing.WAITS, claims)


def standing_claims(lobby: Lobby) -> list[Claim]:
    """Gives each player's latest claim about the present sides, in the order in which they were made."""
    current = lobby.claims.filter(moves_seen=moves_made(lobby)).select_related("player").order_by("pk")
    return sorted({one.player.person_key: one for one in current}.values(), key=lambda one: one.pk)


def moves_made(lobby: Lobby) -> int:
    """Counts the changes after which a side's number may mean other players."""
    return lobby.changes.exclude(kind=Move.RESULT).filter(reason="").count()


def waiting_claim(lobby: Lobby) -> Claim | None:
    """Gives the claim that will count by itself, if an open game has one."""
    return lobby.claims.filter(moves_seen=moves_made(lobby), counts_at__isnull=False).first()


def is_disputed(game: Game) -> bool:
    return game.is_open and len({one.winner for one in standing_claims(game.lobby)}) > 1


def is_on_record_elsewhere(lobby: Lobby) -> bool:
    """Says whether it was closed for that reason, and not called off."""
    return lobby.changes.filter(kind=Move.CANCEL, reason__startswith=ON_RECORD_AS).exists()


def news_of(lobby: Lobby) -> int:
    """Counts its changes and claims, so that a page can say how much it has shown."""
    return lobby.changes.count() + lobby.claims.count()


def require_no_news(lobby: Lobby, seen: str | None) -> None:
    if seen not in (None, str(news_of(lobby))):
        raise Conflict(
            "The lobby has changed since you opened this page, or a player has reported its result, "
            "so nothing was done. This is how it stands."
        )


def count_what_is_due() -> None:
    for lobby in Lobby.objects.filter(claims__counts_at__lte=timezone.now()).distinct():
        with ratings_lock():
            _count_if_due(lobby)


def _record(game: Game, player: Player, winner: int, scores: tuple[float, float] | None) -> Claim:
    for earlier in standing_claims(game.lobby):
        if (earlier.player.person, earlier.winner) == (player, winner) and scores in (None, earlier.scores):
            return earlier
    first, second = scores or (None, None)
    return game.lobby.claims.create(
        player=player,
        winner=winner,
        team_1_score=first,
        team_2_score=second,
        moves_seen=moves_made(game.lobby),
    )


def _count_if_due(lobby: Lobby) -> None:
    if due := lobby.claims.filter(counts_at__lte=timezone.now()).first():
        lobby.claims.update(counts_at=None)
        game, claims = game_of(lobby), standing_claims(lobby)
        is_agreed = game.is_open and {one.winner for one in claims} == {due.winner}
        if is_agreed and all(game.sides) and not (_close_if_on_record(game) or has_someone_twice(lobby)):
            _count(game, claims)


def _close_if_on_record(game: Game) -> Played | None:
    """Returns the match that its players got while it ran, under another id. Closing the game frees them."""
    lobby = game.lobby
    if not (game.is_open or is_on_record_elsewhere(lobby)):
        return None
    for played in played_by(game.people, lobby.formed_at, lobby.formed_at + LONGEST_MATCH, voided_too=True):
        # Two pickups are two games, however alike they are.
        is_a_pickups = Pickup.objects.filter(lobby__external_id=played.match.external_id)
        if played.people == set(game.people) and not is_a_pickups.exists():
            lobby.claims.update(counts_at=None)
            changing.cancel(None, lobby, f"{ON_RECORD_AS} {played.match.external_id}.")
            return played
    return None


def _agrees_with(twin: Played, game: Game, winner: int) -> bool:
    sides = list(map(set, game.sides))
    if twin.sides == sides[::-1]:
        return twin.match.winner == (winner and 3 - winner)
    return twin.sides == sides and twin.match.winner == winner


def _count(game: Game, agreeing: list[Claim]) -> None:
    first, second = next((one.scores for one in reversed(agreeing) if one.scores), (None, None))
    game.lobby.claims.update(counts_at=None)
    report_lobby(None, game.lobby, Outcome(Winner(agreeing[0].winner), agreeing[0].at, first, second))


def _fill_in_scores(game: Game, claims: list[Claim]) -> None:
    """The loser often taps first, and the winner then gives the score."""
    theirs = ReceivedResult.objects.filter(
        filed_under=game.lobby.external_id, is_winner_only=True, server=None, entered_by=None
    )
    scores = next((one.scores for one in reversed(claims) if one.scores and one.winner == game.winner), None)
    if scores and not game.scores and (result := theirs.first()) and result.report.winner == game.winner:
        report_lobby(None, game.lobby, Outcome(game.winner or Winner.DRAW, result.played_at, *scores))
