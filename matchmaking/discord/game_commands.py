"""The commands and buttons of a game that has its teams. Each returns what only its caller sees."""

from datetime import timedelta

from django.db.models import QuerySet

from elefrac_admin.clock import the_last
from elefrac_admin.errors import Conflict, NotFound, Refusal
from matchmaking.cases.disputes import report_own_game
from matchmaking.core.scores import read_final_score
from matchmaking.discord import posting
from matchmaking.discord.asking import Asker, player_with
from matchmaking.discord.rest import is_id
from matchmaking.discord.words import Message, countdown
from matchmaking.lobbies.booking import games_holding, unfinished_games
from matchmaking.lobbies.game import Game, game_of
from matchmaking.models import Lobby, Offer, Pickup
from matchmaking.outbox.markup import escaped
from matchmaking.queues import offers, rolling
from matchmaking.queues.standing import open_pickup
from matchmaking.results.claims import Standing, deadline_of, moves_made
from ratings.core.records import Winner

REPORTS_END_AFTER = timedelta(days=1)


def report(asker: Asker, result: str = "", score: str = "") -> Message:
    recent = Lobby.objects.filter(formed_at__range=the_last(REPORTS_END_AFTER), pickup__in=_in_channels())
    person = asker.known_player.pk if asker.known_player else 0
    lobby = games_holding([person], recent.filter(cancelled=False)).get(person)
    side = game_of(lobby).side_of(person) if lobby else None
    if lobby is None or side is None:
        raise NotFound("You have no game to report. A trustee can press the winner on a game's message.")
    winners = {"won": side, "lost": 3 - side, "draw": Winner.DRAW.value}
    if result not in winners:
        raise Refusal("Say whether you won, lost or drew.")
    return _claim(asker, lobby, winners[result], _read_score(score, winners[result]))


def sub(asker: Asker, player: str = "") -> Message:
    going = player_with(player) if is_id(player) else None
    if going is None:
        raise NotFound("That player is not in a game.")
    offer = offers.make_offer(asker.player, going)
    pickup = _in_channels().filter(lobby=offer.lobby).first()
    if pickup is None:
        raise NotFound("That player's game is not run from Discord.")
    posting.announce_offer(offer, pickup)
    return Message("You have offered to come in. That player, or a trustee, has to accept.")


def reroll(asker: Asker, queue: str = "") -> Message:
    asker.caller.require_trust("reroll a game")
    if pickup := _being_played(asker, queue):
        return _reroll(asker, pickup)
    raise NotFound("No game is being played here.")


def clear(asker: Asker, queue: str = "") -> Message:
    asker.caller.require_trust("clear a queue or call off a game")
    if pickup := _being_played(asker, queue):
        return press_clear(asker, pickup.pk)
    filling = [
        pickup for pickup in map(open_pickup, asker.queues(queue)) if pickup and pickup.sign_ups.exists()
    ]
    if len(filling) != 1:
        raise Conflict("Name the queue to clear." if filling else "Nobody is signed up or playing.")
    rolling.clear(filling[0], asker.caller)
    return Message("The queue is cleared.")


def press_result(asker: Asker, pickup_key: int, moves_seen: int, winner: int) -> Message:
    _, game = _as_it_was_shown(pickup_key, moves_seen)
    return _claim(asker, game.lobby, Winner(winner).value, None)


def press_reroll(asker: Asker, pickup_key: int, moves_seen: int) -> Message:
    pickup, _ = _as_it_was_shown(pickup_key, moves_seen)
    return _reroll(asker, pickup)


def press_clear(asker: Asker, pickup_key: int) -> Message:
    pickup, game = _game_of(pickup_key)
    rolling.clear(pickup, asker.caller)
    if game.match:
        raise Conflict("That game has been played, so it cannot be called off.")
    return Message("The game is called off.")


def press_accept(asker: Asker, offer_key: int) -> Message:
    offer = Offer.objects.filter(pk=offer_key).first()
    if offer is None:
        raise NotFound("That offer is over.")
    offers.accept(offer, asker.caller)
    return Message("The substitution is made.")


def _claim(asker: Asker, lobby: Lobby, winner: int, scores: tuple[float, float] | None) -> Message:
    standing = report_own_game(lobby, asker.player, winner, scores, is_trustee=asker.caller.is_trusted)
    if standing == Standing.DISPUTED:
        return Message("That contradicts another report, so the moderators have been told.")
    if standing == Standing.WAITS and (deadline := deadline_of(lobby)):
        return Message(f"Thanks. It counts {countdown(deadline)}, or as soon as the other side agrees.")
    if game_of(lobby).is_open:
        return Message("Thanks. The result is stored, and waits for the moderators.")
    return Message("Thanks. The result counts.")


def _read_score(text: str, winner: int) -> tuple[float, float] | None:
    """Players write a score either way round, so the winner is given the higher one."""
    if not text:
        return None
    scores = read_final_score(text)
    if scores is None:
        raise Refusal("Write the score as two numbers, such as 3-1.")
    if (scores[0] == scores[1]) != (winner == Winner.DRAW):
        raise Refusal("That score does not fit that result. If both are right, leave the score out.")
    return (min(scores), max(scores)) if winner == Winner.SIDE_2 else (max(scores), min(scores))


def _reroll(asker: Asker, pickup: Pickup) -> Message:
    return Message(escaped(rolling.reroll(pickup, asker.caller)) or "The game has new teams.")


def _being_played(asker: Asker, queue: str) -> Pickup | None:
    """Of several games, it is the caller's own."""
    playing = list(Pickup.objects.filter(queue__in=asker.queues(queue), lobby__in=unfinished_games()))
    if len(playing) < 2:
        return playing[0] if playing else None
    own = games_holding([asker.player.pk]).get(asker.player.pk)
    for pickup in playing:
        if pickup.lobby == own:
            return pickup
    raise Conflict("Several games are being played. Use the buttons on the one that you mean.")


def _in_channels() -> QuerySet[Pickup]:
    return Pickup.objects.exclude(queue__channel_id="")


def _game_of(pickup_key: int) -> tuple[Pickup, Game]:
    pickup = Pickup.objects.filter(pk=pickup_key).first()
    if pickup is None or pickup.lobby is None:
        raise NotFound("That game is no longer known.")
    return pickup, game_of(pickup.lobby)


def _as_it_was_shown(pickup_key: int, moves_seen: int) -> tuple[Pickup, Game]:
    pickup, game = _game_of(pickup_key)
    if moves_made(game.lobby) != moves_seen:
        raise Conflict("The game has changed since that button was made, so nothing was done. Look again.")
    return pickup, game
