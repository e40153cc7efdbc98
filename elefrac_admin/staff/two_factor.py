"""Two-factor login: the codes of an authenticator app (RFC 6238), and recovery codes.

django-otp checks a code, refuses one that was used before, and doubles a pause after each wrong one.
It is given only the hashes of recovery codes, both to store and to check.
"""

import hashlib
import math
import re
from base64 import b64encode

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.db.locks import write_lock
from elefrac_admin.errors import Refusal
from elefrac_admin.staff.models import LoginPolicy, User

RECOVERY_CODES = 10
RECOVERY_CODE_LENGTH = 8
# Changing this makes every stored recovery code useless.
SCRYPT_COST = 2**14


def is_required() -> bool:
    return LoginPolicy.objects.filter(requires_two_factor=True).exists()


def set_required(admin: User, required: bool) -> None:
    """Requiring it logs out whoever lacks it, and their next login sets it up."""
    with write_lock("staff"):
        if required == is_required():
            return
        if required:
            if not admin.has_two_factor:
                raise Refusal("Set up two-factor login for your own account first.")
            _end_logins(User.objects.filter(has_two_factor=False))
        LoginPolicy.objects.update_or_create(pk=1, defaults={"requires_two_factor": required})
        action = "Required two-factor login" if required else "Made two-factor login optional"
        audit(Actor.on_page(admin), action)


def set_up(user: User, key: str, code: str) -> list[str]:
    """`code` shows that an app has `key`. Replaces any earlier app, and returns the recovery codes."""
    with write_lock("staff"):
        if not User.objects.filter(pk=user.pk, login_round=user.login_round).exists():
            raise Refusal("This account has changed in the meantime. Log in again.")
        TOTPDevice.objects.filter(user=user).delete()
        if not TOTPDevice(user=user, name="Authenticator app", key=key).verify_token(_bare(code)):
            raise Refusal("That code is wrong. Enter the one that the app shows now, and check its clock.")
        _switch(user, on=True)
        audit(Actor.on_page(user), "Set up two-factor login", user)
        return _new_recovery_codes(user)


def turn_off(user: User) -> None:
    with write_lock("staff"):
        if is_required():
            raise Refusal("Two-factor login is required of everyone.")
        _remove(Actor.on_page(user), user, "Turned off two-factor login")


def reset(actor: Actor, user: User) -> None:
    """A reset is for someone who has lost both the app and the recovery codes."""
    with write_lock("staff"):
        _remove(actor, user, "Reset two-factor login")


def renew_recovery_codes(user: User) -> list[str]:
    with write_lock("staff"):
        _require_on(user)
        audit(Actor.on_page(user), "Made new recovery codes", user)
        return _new_recovery_codes(user)


def recovery_codes_left(user: User) -> int:
    return StaticToken.objects.filter(device__user=user).count()


def check_code(user: User, typed: str) -> None:
    """Uses up a code of either kind, or refuses it."""
    code = _bare(typed)
    kind = StaticDevice if len(code) == RECOVERY_CODE_LENGTH else TOTPDevice
    # If the clock has been set back, the pause starts now. A refusal below must not roll this back.
    now = timezone.now()
    kind.objects.filter(throttling_failure_timestamp__gt=now).update(throttling_failure_timestamp=now)
    # Under the lock, so that parallel guesses cannot slip past the pause.
    with write_lock("staff"):
        _require_on(user)
        device = kind.objects.get(user=user)
        allowed, pause = device.verify_is_allowed()
        if not allowed:
            seconds = math.ceil((pause["locked_until"] - timezone.now()).total_seconds())
            wait = f"{seconds} s" if seconds < 120 else f"{math.ceil(seconds / 60):,} minutes"
            raise Refusal(f"The last code was wrong, so this one was not checked. Try again in {wait}.")
        is_right = device.verify_token(_hashed(user, code) if kind is StaticDevice else code)
        if not is_right:
            audit(Actor.automatic(), "Refused a wrong code after the right password", user)
        elif kind is StaticDevice:
            audit(Actor.on_page(user), "Used a recovery code", user)
    if not is_right:  # outside the transaction, or the failure would be forgotten
        raise Refusal("That code is wrong, or has been used already.")


@transaction.atomic
def forget_wrong_codes(user: User) -> None:
    for kind in (TOTPDevice, StaticDevice):
        kind.objects.filter(user=user).update(throttling_failure_count=0, throttling_failure_timestamp=None)


def _bare(code: str) -> str:
    return re.sub(r"[\s-]", "", code).lower()


def _hashed(user: User, recovery_code: str) -> str:
    """A code has only 40 bits, so its hash must be slow and salted. django-otp has room for 16 characters.

    The salt is the app's key, which is random, and is only ever replaced together with the codes.
    """
    salt = TOTPDevice.objects.get(user=user).key.encode()
    digest = hashlib.scrypt(recovery_code.encode(), salt=salt, n=SCRYPT_COST, r=8, p=1, dklen=12)
    return b64encode(digest).decode()


def _require_on(user: User) -> None:
    if not User.objects.filter(pk=user.pk, has_two_factor=True).exists():
        raise Refusal(f"{user} has no two-factor login.")


def _remove(actor: Actor, user: User, action: str) -> None:
    _require_on(user)
    for kind in (TOTPDevice, StaticDevice):
        kind.objects.filter(user=user).delete()
    _switch(user, on=False)
    audit(actor, action, user)


def _switch(user: User, *, on: bool) -> None:
    account = User.objects.filter(pk=user.pk)
    account.update(has_two_factor=on)
    _end_logins(account)
    user.refresh_from_db(fields=["has_two_factor", "login_round"])


def _end_logins(accounts: QuerySet[User]) -> None:
    accounts.update(login_round=F("login_round") + 1)


def _new_recovery_codes(user: User) -> list[str]:
    StaticDevice.objects.filter(user=user).delete()
    device = StaticDevice.objects.create(user=user, name="Recovery codes")
    codes = [StaticToken.random_token() for _ in range(RECOVERY_CODES)]
    StaticToken.objects.bulk_create(StaticToken(device=device, token=_hashed(user, code)) for code in codes)
    return [f"{code[:4]}-{code[4:]}" for code in codes]
