"""Gives a pickup call that comes again with its `request_id` the answer that it got the first time."""

import hashlib
import json
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.utils import timezone

from matchmaking.models import PickupRequest
from ratings.ledger.generations import ratings_lock

KEPT_FOR = timedelta(days=30)


def answer_once(request: object, act: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """`request` is all that was asked, so that an id which is used again for something else is no repeat."""
    digest = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
    with ratings_lock():
        earlier = PickupRequest.objects.filter(digest=digest).first()
        return (earlier or PickupRequest.objects.create(digest=digest, answer=act())).answer


def forget_old_requests() -> None:
    PickupRequest.objects.filter(at__lt=timezone.now() - KEPT_FOR).delete()
