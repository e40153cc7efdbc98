"""A signed cookie marks a browser in which an account has logged in: OWASP's "device cookie".

It lets nobody in. It only gives that browser a count of wrong passwords that a stranger cannot use up.
"""

from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.utils.crypto import salted_hmac

from elefrac_admin.staff.models import User

KNOWN_FOR = timedelta(days=365)


def remember(request: HttpRequest, response: HttpResponseBase, user: User) -> None:
    """The mark comes from the session, so that one login cannot collect many."""
    mark = f"{_short_hash(request.session.session_key or '')}-{_credentials(user)}"
    if mark != _mark_in(request, user):
        response.set_signed_cookie(
            _cookie_name(user),
            mark,
            salt=_account(user),
            max_age=KNOWN_FOR,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )


def recognise(request: HttpRequest, user: User) -> str | None:
    """Names the browser, if this account has logged in from it.

    Whoever knew an earlier password may have marked any number of browsers, so all of those get one name.
    They still differ from strangers, or a new password would be of no use while a stranger keeps guessing.
    """
    mark = _mark_in(request, user)
    if not (mark and user.is_active):
        return None
    browser, _, credentials = mark.partition("-")
    return f"browser {browser}" if credentials == _credentials(user) else "an earlier browser"


def _mark_in(request: HttpRequest, user: User) -> str | None:
    return request.get_signed_cookie(_cookie_name(user), None, salt=_account(user), max_age=KNOWN_FOR)


def _cookie_name(user: User) -> str:
    return f"{settings.SESSION_COOKIE_NAME}_known_{user.pk}"


def _account(user: User) -> str:
    """After a restore, the same key or name can be someone else's."""
    return f"{user.username} {user.date_joined.timestamp()}"


def _credentials(user: User) -> str:
    """This changes with whatever ends the account's logins, such as a new password."""
    return _short_hash(user.get_session_auth_hash())


def _short_hash(secret: str) -> str:
    return salted_hmac("known browser", secret, algorithm="sha256").hexdigest()[:16]
