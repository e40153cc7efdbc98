import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.errors import Refusal
from matchmaking.models import ApiKey

MAX_NAME_LENGTH = 100
# Recording every use would make each request a write.
USE_RECORDED_EVERY = timedelta(minutes=1)


@transaction.atomic
def create_key(actor: Actor, name: str) -> tuple[ApiKey, str]:
    """The row, and the key itself, which cannot be had again."""
    name = name.strip()
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
        raise Refusal(f"Name the server in 1 to {MAX_NAME_LENGTH} characters, on one line.")
    secret = f"efk_{secrets.token_hex(24)}"
    key = ApiKey.objects.create(name=name, digest=_digest(secret), last_characters=secret[-4:])
    audit(actor, "Created an API key", key)
    return key, secret


@transaction.atomic
def revoke_key(actor: Actor, key: ApiKey) -> None:
    if ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now()):
        audit(actor, "Revoked an API key", key)


def authenticate(secret: str) -> ApiKey | None:
    key, now = ApiKey.objects.filter(digest=_digest(secret), revoked_at=None).first(), timezone.now()
    if key and (key.last_used_at is None or now - key.last_used_at > USE_RECORDED_EVERY):
        ApiKey.objects.filter(pk=key.pk).update(last_used_at=now)
    return key


def _digest(secret: str) -> str:
    # A key is 192 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
