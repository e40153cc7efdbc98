import hashlib
import math
import secrets
from collections.abc import Collection

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Greatest
from django.utils import timezone
from more_itertools import first

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.clock import LEEWAY
from elefrac_admin.db.prepared import prepared
from elefrac_admin.errors import Refusal
from elefrac_admin.wording import named_in_notes
from matchmaking.models import ApiKey, Power

MAX_NAME_LENGTH = 100


class TooManyCalls(Refusal):
    def __init__(self, seconds_to_wait: int) -> None:
        super().__init__(
            f"This key is over its rate limit. Send the same request again in {seconds_to_wait} s."
        )
        self.seconds_to_wait = seconds_to_wait


@transaction.atomic
def create_key(actor: Actor, name: str, powers: Collection[str] | None = None) -> tuple[ApiKey, str]:
    """The row, and the key itself, which cannot be had again."""
    name = name.strip()
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
        raise Refusal(f"Name the server in 1 to {MAX_NAME_LENGTH} characters, on one line.")
    secret = f"efk_{secrets.token_hex(24)}"
    key = ApiKey(name=name, digest=_digest(secret), last_characters=secret[-4:])
    if powers is not None:
        key.powers = _in_order(powers)
    key.save()
    audit(actor, "Created an API key", key, f"Its powers: {', '.join(key.powers)}")
    return key, secret


@transaction.atomic
def set_powers(actor: Actor, key: ApiKey, powers: Collection[str]) -> None:
    key.refresh_from_db()
    if key.revoked_at:
        raise Refusal(f"The key of {key} is revoked, so it has no powers.")
    before, key.powers = key.powers, _in_order(powers)
    if key.powers != before:
        key.save(update_fields=["powers"])
        audit(actor, "Changed a key's powers", key, f"From {', '.join(before)} to {', '.join(key.powers)}")


def _in_order(powers: Collection[str]) -> list[str]:
    if unknown := sorted(set(powers).difference(Power.values)):
        raise Refusal(f"There is no power called {unknown[0]}. The powers are {', '.join(Power.values)}.")
    if not powers:
        raise Refusal(f"A key needs at least one of these powers: {', '.join(Power.values)}.")
    return [power for power in Power.values if power in powers]


@transaction.atomic
def revoke_key(actor: Actor, key: ApiKey) -> None:
    if ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now()):
        audit(actor, "Revoked an API key", key)


def carry_revocations_into(backup: str) -> list[str]:
    """Revokes in the database `backup` what this site has revoked, and says what the operator should know."""
    on_site = {key.digest: key for key in ApiKey.objects.order_by("pk")}
    still_revoked, still_weaker, live_again = [], [], []
    for saved in ApiKey.objects.using(backup).order_by("pk"):
        present = on_site.pop(saved.digest, None)
        if saved.revoked_at:
            continue
        if present is None:
            live_again.append(_described(saved))
        elif present.revoked_at:
            saved.revoked_at = present.revoked_at
            saved.save()
            still_revoked.append(_described(saved))
        elif not set(saved.powers) <= set(present.powers):
            saved.powers = [power for power in saved.powers if power in present.powers]
            saved.save()
            still_weaker.append(_described(saved))
    gone = [_described(key) for key in on_site.values() if not key.revoked_at]
    return named_in_notes(
        {
            "These API keys were revoked since the backup, and stay so": still_revoked,
            "These API keys have lost powers since the backup, and do not get them back": still_weaker,
            "These API keys are live as they were in the backup, so check them": live_again,
            "These API keys are not in the backup, so their servers need new ones": gone,
        }
    )


def _described(key: ApiKey) -> str:
    return f"{key} (…{key.last_characters})"


def authenticate(secret: str) -> ApiKey | None:
    return first(_live_keys_with(_digest(secret)), None)


@prepared
def _live_keys_with(digest: str) -> QuerySet[ApiKey]:
    return ApiKey.objects.filter(digest=digest, revoked_at=None)


def admit_call(key: ApiKey) -> None:
    """Counts a call against the key's rate limit, a token bucket that is kept as one time.

    Each call moves `rested_at` on, and it may run ahead of the clock by a burst's worth of calls.
    One conditional update checks and counts, so the limit holds across processes.
    """
    now, seconds_per_call = timezone.now(), 60 / settings.API_CALLS_PER_MINUTE
    if key.last_used_at and key.last_used_at > now + LEEWAY:
        # The clock has been set back, so the bucket goes back with it. Only one call gets to move it.
        ApiKey.objects.filter(pk=key.pk, last_used_at=key.last_used_at).update(
            rested_at=F("rested_at") - (key.last_used_at - now).total_seconds(), last_used_at=now
        )
    # The millisecond keeps rounding errors from refusing a call that is just in time.
    furthest = now.timestamp() + (settings.API_BURST - 1) * seconds_per_call + 0.001
    admitted = ApiKey.objects.filter(pk=key.pk, rested_at__lte=furthest).update(
        rested_at=Greatest(F("rested_at"), now.timestamp()) + seconds_per_call, last_used_at=now
    )
    if not admitted:
        key.refresh_from_db(fields=["rested_at"])
        raise TooManyCalls(max(1, math.ceil(key.rested_at - furthest)))


def _digest(secret: str) -> str:
    # A key is 192 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
