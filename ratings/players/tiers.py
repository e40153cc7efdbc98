"""Players' tiers, and the history of each."""

from collections.abc import Collection
from typing import Any

from django.db.models import Q, QuerySet

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.db.prepared import prepared
from elefrac_admin.errors import Conflict, Refusal
from ratings.core.tiers import TIERS
from ratings.ledger.generations import ratings_lock
from ratings.models import Generation, Player, TierChange
from ratings.players.identities import with_aliases


def set_tier(actor: Actor, player: Player, tier: str, seen: str | None = None) -> None:
    """An empty tier takes it away, from the player's aliases too. `seen` is the one that a page showed."""
    if tier not in ("", *TIERS):
        raise Refusal(f"A tier is one of {', '.join(TIERS)}.")
    with ratings_lock():
        person = Player.objects.get(pk=player.pk).person
        before = tiers_of([person.pk]).get(person.pk, "")
        if before not in (tier, seen) and seen is not None:
            raise Conflict(
                f"{person} was given tier {before or 'none'} since you opened the board, and keeps it."
            )
        if tier != before:
            Player.objects.filter(Q(pk=person.pk) if tier else with_aliases([person.pk])).update(tier=tier)
            TierChange.objects.create(player=person, before=before, after=tier, user=actor.user)
            Generation.note_a_change()
            audit(actor, "Set a tier", person, f"{before or 'None'} to {tier or 'none'}")


def tiers_of(people: Collection[int] | None = None) -> dict[int, str]:
    """Returns the tiers of these people, or of everyone. Whoever has none is left out.

    An alias's tier stands in for a missing one.
    """
    rows = list(_tiered()) if people is None else _tiered_among(people)
    inherited = {person: tier for _, person, tier in rows if person}
    return inherited | {key: tier for key, person, tier in rows if not person}


def _tiered() -> QuerySet[Player, Any]:
    return Player.objects.exclude(tier="").order_by("-pk").values_list("pk", "merged_into", "tier")


@prepared
def _tiered_among(people: Collection[int]) -> QuerySet[Player, Any]:
    return _tiered().filter(with_aliases(people))
