from typing import Any

from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from elefrac_admin.staff.models import User


def name_to_count(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """The name under which django-axes stores and logs an attempt.

    An unknown name is often a password typed into the wrong box, so a keyed hash stands in for it. It is
    still counted, or a login that never locks would show that there is no such account.
    """
    typed = (credentials or request.POST).get("username") or ""
    if "\x00" not in typed and User.objects.filter(username=typed).exists():
        return typed
    return f"unknown {salted_hmac('login attempt', typed, algorithm='sha256').hexdigest()[:16]}"
