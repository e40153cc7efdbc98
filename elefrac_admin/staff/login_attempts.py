"""django-axes counts wrong passwords, and locks a name that has too many. This chooses the names."""

from datetime import timedelta
from typing import Any

from axes.models import AccessAttempt
from django.db.models import Q
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.clock import the_last
from elefrac_admin.db.locks import write_lock
from elefrac_admin.staff import known_browsers
from elefrac_admin.staff.models import User

UNKNOWN_NAMES_KEPT = 1000
LOCKOUT_AUDITED_EVERY = timedelta(days=1)
# It stands between an account's name, which has no spaces, and a browser's.
_FROM = " from "


def name_to_count(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """The name under which django-axes stores and logs an attempt. A known browser has one of its own.

    An unknown name is often a password typed into the wrong box, so a keyed hash stands in for it. It is
    still counted, or a login that never locks would show that there is no such account.
    """
    typed = (credentials or request.POST).get("username") or ""
    user = None if "\x00" in typed else User.objects.filter(username=typed).first()
    if user is None:
        return f"unknown {salted_hmac('login attempt', typed, algorithm='sha256').hexdigest()[:16]}"
    browser = known_browsers.recognise(request, user)
    return f"{typed}{_FROM}{browser}" if browser else typed


def tidy() -> None:
    """Keeps the table small, and a lock short even if the clock was set back. Call it before an attempt."""
    now = timezone.now()
    AccessAttempt.objects.filter(attempt_time__gt=now).update(attempt_time=now)
    unknown = AccessAttempt.objects.filter(username__startswith="unknown ").exclude(username__contains=_FROM)
    surplus = unknown.order_by("-attempt_time").values_list("pk", flat=True)[UNKNOWN_NAMES_KEPT:]
    AccessAttempt.objects.filter(pk__among=list(surplus)).delete()


def unlock(user: User) -> None:
    names = Q(username=user.username) | Q(username__startswith=user.username + _FROM)
    AccessAttempt.objects.filter(names).delete()


def audit_lockout(counted_name: str) -> None:
    """Anyone can cause a lockout, so they must not be able to fill the log with it."""
    user = User.objects.filter(username=counted_name.partition(_FROM)[0]).first()
    if user is None:
        return
    action = "Refused a locked login"
    lately = AuditEntry.objects.filter(at__range=the_last(LOCKOUT_AUDITED_EVERY))
    with write_lock("staff"):
        if not lately.filter(action=action, subject_id=user.pk).exists():
            audit(Actor.automatic(), action, user, "More refusals in the next 24 hours are not listed.")
