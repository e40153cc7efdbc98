"""How a button names a pickup or an offer.

A key alone will not do. After a restore keys are used again, while the old buttons are still in the channel.
So a *mark* is the key, followed by the last digits of the second in which its row was made.
"""

from matchmaking.models import Offer, Pickup

_SECONDS = 10**8


def mark_of(row: Pickup | Offer) -> int:
    made_at = row.opened_at if isinstance(row, Pickup) else row.at
    return row.pk * _SECONDS + int(made_at.timestamp()) % _SECONDS


def pickup_marked(mark: int) -> Pickup | None:
    pickup = Pickup.objects.filter(pk=mark // _SECONDS).first()
    return pickup if pickup and mark_of(pickup) == mark else None


def offer_marked(mark: int) -> Offer | None:
    offer = Offer.objects.filter(pk=mark // _SECONDS).first()
    return offer if offer and mark_of(offer) == mark else None
