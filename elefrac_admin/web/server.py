"""Runs the site, with the embedded worker beside it unless a broker is set."""

import signal
import socket
import sys
from collections.abc import Callable
from contextlib import nullcontext
from ipaddress import ip_address
from typing import Any
from wsgiref.types import WSGIApplication

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection
from waitress.adjustments import Adjustments
from waitress.server import BaseWSGIServer, create_server

from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.embedded import worker_process
from elefrac_admin.jobs.ticks import ticker
from elefrac_admin.web.connections import Channel, connection_limit
from elefrac_admin.web.lanes import Lanes

MAX_HEADER_BYTES = 16 << 10


def run_site(host: str, port: int, announce: Callable[[str], None]) -> None:
    """Blocks until interrupted. `announce` gets the site's address once it is listening."""
    address = f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(address)
    try:
        server = _listen(Lanes(get_wsgi_application()), host, port)
    except (OSError, ValueError, OverflowError) as error:
        raise Refusal(f"Cannot listen on {address}:{port} ({error}). Try another --port.") from error

    connection.close()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with worker_process() if settings.EMBEDDED_WORKER else nullcontext(), ticker():
        announce(f"http://{address}:{getattr(server, 'effective_port', port)}/")
        server.run()


def _listen(site: WSGIApplication, host: str, port: int) -> Any:
    # Waitress would bind with SO_REUSEADDR, which on Windows takes a port that another server is using.
    addresses: Any = Adjustments(host=host, port=port).listen
    sockets: dict[int, Any] = {}
    server = create_server(
        site,
        map=sockets,
        sockets=[socket.create_server(address, family=family) for family, _, _, address in addresses],
        connection_limit=connection_limit(),
        threads=connection_limit(),  # They only wait for a lane, and none may have to wait for another.
        asyncore_use_poll=True,
        max_request_header_size=MAX_HEADER_BYTES,
        **_proxy_trust(),
    )
    for listener in sockets.values():  # a host name can stand for several addresses
        if isinstance(listener, BaseWSGIServer):
            listener.channel_class = Channel
    return server


def _proxy_trust() -> dict[str, Any]:
    """Waitress drops every forwarding header that it is not told to trust."""
    if not settings.HTTPS:
        return {}
    try:
        # Waitress compares it as text, so a name or a range would match nobody, and redirect for ever.
        proxy = "*" if settings.TRUSTED_PROXY == "*" else str(ip_address(settings.TRUSTED_PROXY))
    except ValueError:
        raise Refusal(
            f"ELEFRAC_TRUSTED_PROXY is {settings.TRUSTED_PROXY!r}, and must be one IP address, or *."
        ) from None
    return {"trusted_proxy": proxy, "trusted_proxy_headers": {"x-forwarded-proto"}}
