"""Work that cannot wait for the sweep, which a long job holds up: deadlines, and messages to players.

`serve` ticks every two seconds. Several processes may tick at once, so each receiver takes its own lock.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from django.db import close_old_connections
from django.dispatch import Signal

TICK_SECONDS = 2
# A burst of requests shares a tick.
SHORTEST_PAUSE_SECONDS = 0.25

ticking = Signal()
_is_wanted = Event()


def tick() -> None:
    """Django logs a receiver's error, and goes on with the next."""
    ticking.send_robust(None)


def tick_soon() -> None:
    """Call it after a commit that has left something to send."""
    _is_wanted.set()


@contextmanager
def ticker() -> Iterator[None]:
    stop = Event()

    def keep_ticking() -> None:
        while not stop.wait(SHORTEST_PAUSE_SECONDS):
            _is_wanted.wait(TICK_SECONDS)
            _is_wanted.clear()
            close_old_connections()
            tick()

    Thread(target=keep_ticking, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
