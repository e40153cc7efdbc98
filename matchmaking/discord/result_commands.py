"""The command and the buttons that report a result. Each returns what only its caller sees."""

from datetime import timedelta

from django.utils import timezone

from elefrac_admin.clock import is_recent, the_last
from elefrac_admin.errors import Conflict, NotFound, Refusal
from elefrac_admin.wording import span
from matchmaking.cases.disputes import report_own_game
from matchmaking.core.scores import read_final_score
from matchmaking.discord import posting
from matchmaking.discord.asking import Asker
from matchmaking.discord.game_commands import as_it_was_shown, in_channels
from matchmaking.discord.marks import mark_of
from matchmaking.discord.words import Button, Message, countdown
from matchmaking.lobbies.game import Game, game_of, match_of
from matchmaking.models import Lobby, Pickup
from matchmaking.results.claims import Standing, is_on_record_elsewhere, moves_made, waiting_claim
from ratings.core.records import Winner
from ratings.players.discord_ids import with_linked
from ratings.players.identities import with_aliases

REPORTS_END_AFTER = timedelta(days=1)
# While a game is younger than this, a report may well be a late one for the game before it.
TOO_YOUNG_TO_BE_SURE = timedelta(minutes=10)
SCORE_LENGTH = 40


def report(asker: Asker, result: str = "", score: str = "") -> Message:
    accounts = with_linked([asker.known_player.pk]) if asker.known_player else set()
    theirs = _pickups_of(accounts)
    if not theirs:
        raise NotFound("You have no game to report. A trustee can press the winner on a game's message.")
    if result not in ("won", "lost", "draw"):
        raise Refusal("Say whether you won, lost or drew.")
    _read_score(score, Winner.DRAW if result == "draw" else Winner.SIDE_1)

    games = _last_two_played(theirs)
    if not games:
        raise Conflict(f"Game {theirs[0].pk} was called off, so it has no result.")
    latest, *earlier = games
    question = ""
    if latest.lobby.pickup != theirs[0]:
        question = f"Game {theirs[0].pk} was called off. If you mean an earlier game, press it."
    elif earlier and (earlier[0].is_open or is_recent(latest.lobby.formed_at, TOO_YOUNG_TO_BE_SURE)):
        question = "Which game do you mean?"
    if question:
        buttons = [_button_for(game, _winner(game, accounts, result), score) for game in games]
        return Message(f"Nothing is reported yet. {question}", buttons)
    return _claim(asker, accounts, latest, _winner(latest, accounts, result), score)


def press_report(asker: Asker, mark: int, moves_seen: int, winner: int, score: str) -> Message:
    _, game = as_it_was_shown(mark, moves_seen)
    return _claim(asker, with_linked([asker.player.pk]), game, Winner(winner).value, score)


def press_result(asker: Asker, mark: int, moves_seen: int, winner: int) -> Message:
    return press_report(asker, mark, moves_seen, winner, "")


def _pickups_of(accounts: set[int]) -> list[Pickup]:
    """Gives those whose games they may still report, the latest first."""
    recent = Lobby.objects.filter(formed_at__range=the_last(REPORTS_END_AFTER))
    theirs = recent.filter(with_aliases(accounts, "parties__members"))
    return list(in_channels().filter(lobby__in=theirs).select_related("lobby").order_by("-lobby_id"))


def _last_two_played(pickups: list[Pickup]) -> list[Game]:
    lobbies = [pickup.lobby for pickup in pickups if pickup.lobby]
    played = [lobby for lobby in lobbies if not lobby.cancelled or is_on_record_elsewhere(lobby)]
    return list(map(game_of, played[:2]))


def _winner(game: Game, accounts: set[int], result: str) -> int:
    """Someone whom a scoreboard has left out still has their side in the lobby."""
    sides = [*map(game.side_of, accounts), *(place.team for place in game.places if place.player in accounts)]
    side = next(filter(None, sides), None)
    if side is None:
        raise Conflict(f"Game {game.lobby.pickup.pk} has no two sides to choose between.")
    return {"won": side, "lost": 3 - side, "draw": Winner.DRAW.value}[result]


def _button_for(game: Game, winner: int, score: str) -> Button:
    pickup, started_at = game.lobby.pickup, game.lobby.formed_at
    age = (
        "just now"
        if is_recent(started_at, timedelta(minutes=1))
        else f"{span(started_at, timezone.now())} ago"
    )
    name = f"Game {pickup.pk}, started {age}" + (f" on {game.map}" if game.map else "")
    return Button(name, "report", [mark_of(pickup), moves_made(game.lobby), winner, score])


def _claim(asker: Asker, accounts: set[int], game: Game, winner: int, score: str) -> Message:
    lobby, name = game.lobby, f"game {game.lobby.pickup.pk}"
    playing = min(accounts & set(game.people), default=None)
    player = game.players[playing] if playing else asker.player
    scores = _read_score(score, winner)
    standing = report_own_game(lobby, player, winner, scores, is_trustee=asker.caller.is_trusted)
    if standing == Standing.DISPUTED:
        return Message(f"That contradicts another report of {name}, so the moderators have been told.")
    if standing == Standing.ON_RECORD:
        return Message(f"Thanks. The result of {name} is on record already, so it is not rated again.")
    if standing == Standing.WAITS and (waiting := waiting_claim(lobby)) and waiting.counts_at:
        posting.announce_claim(waiting, lobby.pickup)
        when = countdown(waiting.counts_at)
        return Message(f"Thanks. Your report of {name} counts {when}, or as soon as the other side agrees.")
    if match_of(lobby) is None:
        return Message(f"Thanks. The result of {name} is stored, and waits for the moderators.")
    return Message(f"Thanks. The result of {name} counts.")


def _read_score(text: str, winner: int) -> tuple[float, float] | None:
    """Players write a score either way round, so the winner is given the higher one."""
    if not text:
        return None
    scores = read_final_score(text) if len(text) <= SCORE_LENGTH else None
    if scores is None:
        raise Refusal("Write the score as two numbers, such as 3-1.")
    if (scores[0] == scores[1]) != (winner == Winner.DRAW):
        raise Refusal("That score does not fit that result. If both are right, leave the score out.")
    return (min(scores), max(scores)) if winner == Winner.SIDE_2 else (max(scores), min(scores))
