"""Someone who began in Discord may later be given an account in the game. Until a merge, they have both."""

from matchmaking.lobbies.booking import games_holding
from matchmaking.models import Pickup, SignUp
from ratings.models import Player
from ratings.players.discord_ids import with_linked
from ratings.players.identities import with_aliases


def account_in_use(player: Player) -> Player:
    """Gives whichever of their accounts is playing or signed up, so that they never hold two places."""
    others = with_linked([player.pk]) - {player.pk}
    if not others:
        return player
    accounts = [player, *Player.objects.filter(pk__in=others).order_by("pk")]
    playing = games_holding([account.pk for account in accounts])
    filling = SignUp.objects.filter(pickup__state=Pickup.State.OPEN)
    in_use = (
        one for one in accounts if one.pk in playing or filling.filter(with_aliases([one.pk], "player"))
    )
    return next(in_use, player)
