"""One JSON request to another site.

Its address or its headers hold a secret, and errors can quote those. So their words are never passed on.
"""

import json
import re
from collections.abc import Mapping
from contextlib import closing, suppress
from datetime import UTC, timedelta
from email.message import Message
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from http.client import HTTPException, InvalidURL
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from django.utils import timezone

TIMEOUT_SECONDS = 5
LONGEST_PAUSE = timedelta(hours=12)
# These pass by themselves, as the server's own errors do, from 500 on.
_PASSING = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_EARLY, HTTPStatus.TOO_MANY_REQUESTS}


class Unreachable(Exception):
    """No answer came, though the request may have arrived."""


class Unsendable(Exception):
    """The address or a header cannot be sent at all."""


class Answer(NamedTuple):
    status: int
    headers: Message
    # It is empty if the body is not JSON.
    body: Any

    @property
    def is_ok(self) -> bool:
        return self.status < 300

    @property
    def will_pass(self) -> bool:
        return self.status >= 500 or self.status in _PASSING

    def seconds_in(self, header: str) -> float:
        """The header holds seconds or a date. One that is missing or unreadable gives 0."""
        text, longest = self.headers.get(header, "").strip(), LONGEST_PAUSE.total_seconds()
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
            return min(float(text), longest)
        try:
            until = parsedate_to_datetime(text)
        except (ValueError, OverflowError):
            return 0
        return min((until.replace(tzinfo=until.tzinfo or UTC) - timezone.now()).total_seconds(), longest)


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *args: Any, **kwargs: Any) -> None:
        """urllib would follow with a GET, which drops the message and looks like success."""


def call(
    method: str, url: str, body: Any, headers: Mapping[str, str], timeout: float = TIMEOUT_SECONDS
) -> Answer:
    if not url.strip().lower().startswith(("http://", "https://")):
        raise Unsendable
    sent = None if body is None else json.dumps(body).encode()
    try:
        request = Request(url, sent, {"Content-Type": "application/json", **headers}, method=method)
        try:
            response = build_opener(_NoRedirects).open(request, timeout=timeout)
        except HTTPError as refusal:
            response = refusal
        with closing(response):
            content = response.read()
    except (InvalidURL, ValueError):
        raise Unsendable from None
    except (OSError, HTTPException) as error:
        raise Unreachable(type(getattr(error, "reason", error)).__name__) from None
    with suppress(ValueError):
        return Answer(response.status, response.headers, json.loads(content))
    return Answer(response.status, response.headers, {})
