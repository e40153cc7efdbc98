"""How long this thread waits for the database. Requests have a limit; jobs and commands have none."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection

# The backends in this package add what Django's own connections lack.
_connection: Any = connection


def limit_waits(seconds: float | None) -> None:
    """From now on, a longer wait for a lock or for a silent server raises `OperationalError`."""
    _connection.limit_waits(seconds)


@contextmanager
def waiting_at_most(seconds: float | None) -> Iterator[None]:
    usual = _connection.longest_wait
    limit_waits(seconds)
    try:
        yield
    finally:
        limit_waits(usual)
