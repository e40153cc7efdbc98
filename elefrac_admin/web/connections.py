"""Keeps room for a new connection, however many idle ones clients leave open.

This extends waitress's own class, because with its public settings it stops accepting at its limit until
a connection times out, and never ends a stalled download. tests/shell/test_plain_waitress.py shows both.
"""

import socket
import sys
import time
from contextlib import suppress
from typing import Any

from elefrac_admin.web.body_limits import LimitedChannel

# Windows can watch 512 sockets, and waitress looks at every one on each turn of its loop.
MOST_CONNECTIONS = 500
# Of waitress's limit, this many are kept free.
SPARE = 5


def connection_limit() -> int:
    """Half of the files that this process may open are left for the database, uploads and the like."""
    if sys.platform == "win32":
        return MOST_CONNECTIONS
    import resource  # Windows has none

    files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return MOST_CONNECTIONS if files == resource.RLIM_INFINITY else min(MOST_CONNECTIONS, files // 2)


class Channel(LimitedChannel):
    def __init__(self, server: Any, sock: socket.socket, addr: Any, adj: Any, map: Any) -> None:
        super().__init__(server, sock, addr, adj, map)
        if len(map) > adj.connection_limit - SPARE:
            # One that has sent half a request is idle too.
            idle = (other for other in map.values() if isinstance(other, Channel) and not other.requests)
            # This one goes last, though it seems the oldest just after the clock is set back.
            min(idle, key=lambda channel: (channel is self, channel.last_activity)).handle_close()

    def readable(self) -> bool:
        # After the clock is set back, old connections would otherwise seem newer than new ones.
        self.last_activity = min(self.last_activity, time.time())
        # A client that stops reading a download would keep its thread for ever.
        is_stalled = self.total_outbufs_len and time.time() - self.last_activity > self.adj.channel_timeout
        if is_stalled and self.socket:
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_RDWR)
        return super().readable()
