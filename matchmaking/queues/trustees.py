"""Who may reroll and clear a pickup, and who is asking."""

from collections.abc import Collection
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.db.prepared import prepared
from elefrac_admin.errors import Forbidden
from matchmaking.lobbies.places import Requester
from matchmaking.models import Trustee
from ratings.models import Player
from ratings.players.discord_ids import with_linked
from ratings.players.identities import with_aliases


class Caller(NamedTuple):
    """A moderator on a page, or a server that acts for a player. With neither, the queue acts by itself."""

    by: Requester = None
    player: Player | None = None
    # Something besides the list of trustees vouches for the player, such as a role in Discord.
    is_vouched_for: bool = False

    @property
    def is_trusted(self) -> bool:
        if self.player is None or self.is_vouched_for:
            return True
        return bool(_trustees_among(with_linked([self.player.pk])))

    def require_trust(self, to: str) -> None:
        if not self.is_trusted:
            raise Forbidden(f"Only a trustee can {to}.")


@transaction.atomic
def set_trustee(actor: Actor, player: Player, *, trusted: bool) -> None:
    if trusted:
        changed = Trustee.objects.get_or_create(player=player)[1]
    else:
        changed = bool(Trustee.objects.filter(with_aliases([player.pk], "player")).delete()[0])
    if changed:
        audit(actor, "Added a trustee" if trusted else "Removed a trustee", player)


@prepared
def _trustees_among(people: Collection[int]) -> QuerySet[Trustee]:
    return Trustee.objects.filter(with_aliases(people, "player"))
