"""A request waits only so long for the database, and is then told to come back."""

import sqlite3
import sys
from typing import Any, TypeVar

from django.conf import settings
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views.defaults import server_error

from elefrac_admin.db.disk import note_failure
from elefrac_admin.db.waiting import limit_waits

RETRY_SECONDS = 5
# Where `serve` says how much of its wait a request has spent before it got a thread.
WAITED = "elefrac.seconds_waited"

Response = TypeVar("Response", bound=HttpResponse)


def begin_request(environ: dict[str, Any] | None = None, **kwargs: Any) -> None:
    limit_waits(max(0, settings.REQUEST_WAIT_SECONDS - (environ or {}).get(WAITED, 0)))


def end_request(**kwargs: Any) -> None:
    """A signal's receiver, and no middleware, because a download goes on reading after its view returns."""
    limit_waits(None)


def come_back_later(response: Response, cause: BaseException | None = None) -> Response:
    if cause:
        note_failure(cause)
    response.status_code, response["Retry-After"] = 503, str(RETRY_SECONDS)
    return response


def error_page(request: HttpRequest) -> HttpResponse:
    """Django calls this for whatever a view or a middleware lets through."""
    error = sys.exception()
    # SQLite reports a faulty query with the same class, and trying that again would not help.
    is_faulty_query = error and getattr(error.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR
    if not isinstance(error, OperationalError) or is_faulty_query:
        return server_error(request)
    # Without the request, because the menu and the user's name would need the database.
    page = render_to_string("503.html", {"was_a_change": request.method == "POST"})
    return come_back_later(HttpResponse(page), error)
