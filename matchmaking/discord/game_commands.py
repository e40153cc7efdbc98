"""The commands and buttons that change a game. Each returns what only its caller sees."""

from django.db.models import QuerySet

from elefrac_admin.errors import Conflict, NotFound
from matchmaking.discord import posting
from matchmaking.discord.asking import Asker, player_with
from matchmaking.discord.marks import mark_of, offer_marked, pickup_marked
from matchmaking.discord.rest import is_id
from matchmaking.discord.words import Message
from matchmaking.lobbies.booking import games_holding, unfinished_games
from matchmaking.lobbies.game import Game, game_of
from matchmaking.models import Pickup
from matchmaking.outbox.markup import escaped
from matchmaking.queues import offers, rolling
from matchmaking.queues.standing import open_pickup
from matchmaking.results.claims import moves_made


def sub(asker: Asker, player: str = "") -> Message:
    going = player_with(player) if is_id(player) else None
    if going is None:
        raise NotFound("That player is not in a game.")
    offer = offers.make_offer(asker.player, going)
    pickup = in_channels().filter(lobby=offer.lobby).first()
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
        return press_clear(asker, mark_of(pickup))
    filling = [
        pickup for pickup in map(open_pickup, asker.queues(queue)) if pickup and pickup.sign_ups.exists()
    ]
    if len(filling) != 1:
        raise Conflict("Name the queue to clear." if filling else "Nobody is signed up or playing.")
    rolling.clear(filling[0], asker.caller)
    return Message("The queue is cleared.")


def press_reroll(asker: Asker, mark: int, moves_seen: int) -> Message:
    pickup, _ = as_it_was_shown(mark, moves_seen)
    return _reroll(asker, pickup)


def press_clear(asker: Asker, mark: int) -> Message:
    pickup, game = _game_of(mark)
    rolling.clear(pickup, asker.caller)
    if game.match:
        raise Conflict("That game has been played, so it cannot be called off.")
    return Message(f"Game {pickup.pk} is called off.")


def press_accept(asker: Asker, mark: int) -> Message:
    offer = offer_marked(mark)
    if offer is None:
        raise NotFound("That offer is over.")
    offers.accept(offer, asker.caller)
    return Message("The substitution is made.")


def _reroll(asker: Asker, pickup: Pickup) -> Message:
    return Message(escaped(rolling.reroll(pickup, asker.caller)) or f"Game {pickup.pk} has new teams.")


def _being_played(asker: Asker, queue: str) -> Pickup | None:
    """Of several games, it is the caller's own."""
    queues = asker.queues(queue, closed_too=True)
    playing = list(Pickup.objects.filter(queue__in=queues, lobby__in=unfinished_games()))
    if len(playing) < 2:
        return playing[0] if playing else None
    own = games_holding([asker.player.pk]).get(asker.player.pk)
    for pickup in playing:
        if pickup.lobby == own:
            return pickup
    raise Conflict("Several games are being played. Use the buttons on the one that you mean.")


def in_channels() -> QuerySet[Pickup]:
    return Pickup.objects.exclude(queue__channel_id="")


def _game_of(mark: int) -> tuple[Pickup, Game]:
    pickup = pickup_marked(mark)
    if pickup is None or pickup.lobby is None:
        raise NotFound("That game is no longer known.")
    return pickup, game_of(pickup.lobby)


def as_it_was_shown(mark: int, moves_seen: int) -> tuple[Pickup, Game]:
    pickup, game = _game_of(mark)
    if moves_made(game.lobby) != moves_seen:
        raise Conflict("The game has changed since that button was made, so nothing was done. Look again.")
    return pickup, game
