"""Has waitress refuse an oversized body as soon as it is announced.

This extends waitress's own classes, because its public `max_request_body_size` is one limit for calls and
uploads alike, and below it the site sees no request until the whole body is stored.
tests/shell/test_plain_waitress.py shows that.
"""

import json
import socket
import time
from contextlib import suppress
from typing import Any

from django.conf import settings
from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import RequestEntityTooLarge

from elefrac_admin.tablefile.forms import MAX_UPLOAD_BYTES, UPLOAD_TOO_LARGE

BODY_TOO_LARGE = f"The body is over the limit of {settings.MAX_BODY_BYTES:,} bytes."
DISCARD_SECONDS = 30


class _TooLarge(RequestEntityTooLarge):
    def __init__(self, message: str, content_type: str = "text/plain") -> None:
        super().__init__(message)
        self.content_type = content_type

    def to_response(self, ident: str | None = None) -> Any:
        return f"{self.code} {self.reason}", [("Content-Type", self.content_type)], self.body.encode()


class _LimitedParser(HTTPRequestParser):
    path: str

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        # A chunked body announces no length, and is counted as it comes.
        refusal = self._refusal(max(self.content_length, self.body_bytes_received))
        if not refusal:
            return consumed
        self.error, self.completed = refusal, True
        self.expect_continue = False  # or waitress would ask for the body all the same
        return len(data)

    def _refusal(self, size: int) -> _TooLarge | None:
        if size <= settings.MAX_BODY_BYTES:
            return None
        if self.path.startswith("/api/"):
            return _TooLarge(json.dumps({"detail": BODY_TOO_LARGE}), "application/json")
        if not self.headers.get("CONTENT_TYPE", "").startswith("multipart/form-data"):
            return _TooLarge(BODY_TOO_LARGE)
        return _TooLarge(UPLOAD_TOO_LARGE) if size > MAX_UPLOAD_BYTES + settings.MAX_BODY_BYTES else None


class _Discarder(wasyncore.dispatcher):
    """Throws away the rest of a refused body.

    Most clients read no answer until they have sent it all. If the connection just closed, they would
    see a network error, and send the same again.
    """

    def __init__(self, connection: socket.socket, sockets: Any) -> None:
        super().__init__(connection, sockets)
        self.connected = True
        self.deadline = time.monotonic() + DISCARD_SECONDS

    def readable(self) -> bool:
        if time.monotonic() > self.deadline:
            self.close()
        return self.connected

    def writable(self) -> bool:
        return False

    def handle_read(self) -> None:
        self.recv(1 << 18)

    def handle_close(self) -> None:
        self.close()


class LimitedChannel(HTTPChannel):
    parser_class = _LimitedParser
    _has_refused = False

    def service(self) -> None:
        self._has_refused = isinstance(self.requests[0].error, _TooLarge)
        super().service()

    def handle_close(self) -> None:
        if self._has_refused and self.socket:
            with suppress(OSError):  # the client has gone already
                self.socket.shutdown(socket.SHUT_WR)
                _Discarder(self.socket.dup(), self._map)  # type: ignore[attr-defined]
        super().handle_close()
