"""A login that has had its password, and still needs a code.

The visitor stays anonymous until then, so every page is closed without having to know of this step.
"""

import time
from typing import NamedTuple

from django.contrib.auth import login
from django.http import HttpRequest
from django.utils.crypto import constant_time_compare

from elefrac_admin.clock import LEEWAY
from elefrac_admin.staff.models import User

SECONDS_ALLOWED = 15 * 60
_SESSION_KEY = "half_login"


class HalfLogin(NamedTuple):
    user: User
    destination: str


def begin(request: HttpRequest, user: User, destination: str) -> None:
    request.session.flush()
    request.session[_SESSION_KEY] = {
        "user": user.pk,
        "hash": user.get_session_auth_hash(),
        "destination": destination,
        "until": time.time() + SECONDS_ALLOWED,
    }


def current(request: HttpRequest) -> HalfLogin | None:
    """Whatever would end a whole login, such as a new password, ends this one too."""
    begun = request.session.get(_SESSION_KEY)
    # More time than was allowed is left only if the clock has been set back.
    if not begun or not 0 <= begun["until"] - time.time() <= SECONDS_ALLOWED + LEEWAY.total_seconds():
        return None
    user = User.objects.filter(pk=begun["user"], is_active=True).first()
    if user and constant_time_compare(begun["hash"], user.get_session_auth_hash()):
        return HalfLogin(user, begun["destination"])
    return None


def finish(request: HttpRequest, user: User) -> None:
    del request.session[_SESSION_KEY]
    login(request, user, "django.contrib.auth.backends.ModelBackend")
