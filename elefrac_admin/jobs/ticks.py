"""Work that cannot wait for the sweep, which a long job holds up: deadlines, and messages to players.

`serve` ticks every two seconds. Several processes may tick at once, so each receiver takes its own lock.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from django.db import close_old_connections
from django.dispatch import Signal

TICK_SECONDS = 2

ticking = Signal()


def tick() -> None:
    """Django logs a receiver's error, and goes on with the next."""
    ticking.send_robust(None)


@contextmanager
def ticker() -> Iterator[None]:
    stop = Event()

    def keep_ticking() -> None:
        while not stop.wait(TICK_SECONDS):
            close_old_connections()
            tick()

    Thread(target=keep_ticking, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
