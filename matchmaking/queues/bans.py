"""Bars a player from every queue for a time."""

from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.db.prepared import prepared
from elefrac_admin.errors import Forbidden, Refusal
from elefrac_admin.wording import exact_time
from matchmaking.models import Ban
from matchmaking.queues.advancing import end_sign_ups
from ratings.ledger.generations import ratings_lock
from ratings.models import Player
from ratings.players.discord_ids import with_linked
from ratings.players.identities import with_aliases


def bans_in_force() -> QuerySet[Ban]:
    return Ban.objects.filter(until__gt=timezone.now()).order_by("-until")


def bans_of(player: Player) -> QuerySet[Ban]:
    return bans_in_force().filter(with_aliases(with_linked([player.person_key]), "player"))


def require_no_ban(player: Player) -> None:
    # Usually nobody is barred, and that is quicker to learn than who this player's other accounts are.
    if _bans_that_outlast(timezone.now()) and (found := bans_of(player).first()):
        raise Forbidden(f"{player} is barred from queues until {exact_time(found.until)}: {found.reason}")


def ban(actor: Actor, player: Player, length: timedelta, reason: str) -> None:
    """It takes the place of any earlier ban, and ends their sign-ups."""
    if not reason.strip():
        raise Refusal("A ban needs a reason.")
    with ratings_lock():
        bans_of(player).update(until=timezone.now())
        made = Ban.objects.create(
            player=player, until=timezone.now() + length, reason=reason, user=actor.user
        )
        audit(actor, "Barred a player from queues", player, f"Until {exact_time(made.until)}: {reason}")
        end_sign_ups([player.person_key])


def lift(actor: Actor, lifted: Ban) -> None:
    with ratings_lock():
        if bans_in_force().filter(pk=lifted.pk).update(until=timezone.now()):
            audit(actor, "Lifted a ban", lifted.player)


@prepared
def _bans_that_outlast(moment: datetime) -> QuerySet[Ban, int]:
    return Ban.objects.filter(until__gt=moment).values_list("pk", flat=True)
