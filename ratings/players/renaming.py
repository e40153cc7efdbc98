"""The name that staff choose for a player, which holds whatever servers and files report."""

from django.utils import timezone

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.errors import Conflict, Refusal
from elefrac_admin.names import folded_name, tidy_name
from ratings.ledger.generations import ratings_lock
from ratings.models import Player, PlayerName
from ratings.players.accounts import reported_name


def rename_player(actor: Actor, player: Player, name: str) -> None:
    if not (name := tidy_name(name)):
        raise Refusal("Nothing of that name would be seen.")
    with ratings_lock():
        player = _as_stored(player)
        if player.name_is_chosen and player.name == name:
            return
        seen = {"folded": folded_name(name), "last_seen_at": timezone.now()}
        PlayerName.objects.update_or_create(seen, player=player, name=name, by_staff=True)
        Player.objects.filter(pk=player.pk).update(name=name, name_is_chosen=True)
        audit(actor, "Renamed a player", player)


def restore_reported_name(actor: Actor, player: Player) -> None:
    with ratings_lock():
        player = _as_stored(player)
        if player.name_is_chosen:
            Player.objects.filter(pk=player.pk).update(name=reported_name(player), name_is_chosen=False)
            audit(actor, "Went back to a player's reported name", player)


def _as_stored(player: Player) -> Player:
    stored = Player.objects.filter(pk=player.pk).first()
    if stored is None:
        raise Conflict("This player is no longer on the site.")
    if stored.tombstone:
        raise Refusal("An erased player cannot be renamed: that would give them a name again.")
    if stored.merged_into:
        raise Conflict(f"This account was merged into {stored.merged_into}. Rename that player instead.")
    return stored
