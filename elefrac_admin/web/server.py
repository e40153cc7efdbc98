"""Runs the site, with the embedded worker beside it unless a broker is set."""

import signal
import sys
from collections.abc import Callable
from contextlib import nullcontext

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection
from waitress.server import create_server

from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.embedded import worker_process
from elefrac_admin.tablefile.forms import MAX_UPLOAD_BYTES

THREADS = 8


def run_site(host: str, port: int, announce: Callable[[str], None]) -> None:
    """Blocks until interrupted. `announce` gets the site's address once it is listening."""
    address = f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(address)
    try:
        server = create_server(
            get_wsgi_application(),
            host=host,
            port=port,
            threads=THREADS,
            max_request_body_size=2 * MAX_UPLOAD_BYTES,
        )
    except (OSError, ValueError, OverflowError) as error:
        raise Refusal(f"Cannot listen on {address}:{port} ({error}). Try another --port.") from error

    connection.close()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with worker_process() if settings.EMBEDDED_WORKER else nullcontext():
        announce(f"http://{address}:{getattr(server, 'effective_port', port)}/")
        server.run()
