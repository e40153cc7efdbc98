"""Someone offers to take a player's place in a queue's game, and that player or a trustee accepts."""

from datetime import timedelta

from elefrac_admin.clock import is_recent
from elefrac_admin.errors import Conflict, Forbidden
from matchmaking.lobbies import changing
from matchmaking.lobbies.booking import games_holding
from matchmaking.lobbies.game import Game, game_of
from matchmaking.models import Offer, Pickup
from matchmaking.queues.bans import require_no_ban
from matchmaking.queues.trustees import Caller
from matchmaking.results.claims import standing_claims
from ratings.ledger.generations import ratings_lock
from ratings.models import Player

OFFERS_LAST = timedelta(minutes=15)


def make_offer(coming: Player, going: Player) -> Offer:
    """Offering again gives the same offer."""
    with ratings_lock():
        lobby = games_holding([going.pk]).get(going.pk)
        if lobby is None or not Pickup.objects.filter(lobby=lobby).exists():
            raise Conflict(f"{going} is not playing in a queue's game.")
        _require_possible(game_of(lobby), coming)
        same = Offer.objects.filter(lobby=lobby, going=going, coming=coming)
        return next(filter(is_open, same), None) or same.create(lobby=lobby, going=going, coming=coming)


def accept(offer: Offer, caller: Caller) -> None:
    with ratings_lock():
        offer.refresh_from_db()
        going, coming = offer.going.person, offer.coming.person
        if caller.player != going and not caller.is_trusted:
            raise Forbidden(f"Only {going}, or a trustee, can accept this.")
        if offer.is_accepted:
            return
        if not is_open(offer):
            raise Conflict("This offer is over, because it is too old or the game has changed since.")
        _require_possible(game_of(offer.lobby), coming)
        changing.substitute(caller.by, offer.lobby, going.external_id, coming.external_id)
        offer.is_accepted = True
        offer.save()


def is_open(offer: Offer) -> bool:
    """It outlasts other changes of the game, as long as nobody has taken that place."""
    if not is_recent(offer.at, OFFERS_LAST):
        return False
    game = game_of(offer.lobby)
    going, coming = offer.going.person_key, offer.coming.person_key
    return not offer.is_accepted and game.is_open and going in game.people and coming not in game.people


def _require_possible(game: Game, coming: Player) -> None:
    require_no_ban(coming)
    if games_holding([coming.pk]):
        raise Conflict(f"{coming} is in a game already.")
    # A substitution would set the claims aside, and so let a loser stall them.
    if standing_claims(game.lobby):
        raise Conflict("A result has been reported for this game, so its players are settled.")
