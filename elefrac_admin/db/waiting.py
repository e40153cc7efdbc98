"""How long this thread waits for the database. Requests have a limit; jobs and commands have none."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.db import Error, OperationalError, connection, transaction

_WORTH_ANOTHER_TRY = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY}

_this_thread = threading.local()


def longest_wait() -> float | None:
    return getattr(_this_thread, "longest_wait", None)


def limit_waits(seconds: float | None) -> None:
    """From now on, a longer wait for a lock or for a silent server raises `OperationalError`."""
    if seconds is None:
        _tell_postgresql(None)  # This comes first, so that the old limit still covers it.
        _this_thread.longest_wait = None
    else:
        _this_thread.longest_wait = seconds
        _tell_postgresql(seconds)


@contextmanager
def waiting_at_most(seconds: float | None) -> Iterator[None]:
    usual = longest_wait()
    limit_waits(seconds)
    try:
        yield
    finally:
        limit_waits(usual)


def give_up_waiting() -> None:
    """Django reconnects unasked after an error, and each try would wait afresh."""
    if longest_wait() is not None:
        _this_thread.longest_wait = 0


def set_lock_timeout(postgresql: Any, seconds: float | None) -> None:
    milliseconds = "DEFAULT" if seconds is None else max(1, round(seconds * 1000))
    with postgresql.wrap_database_errors:
        postgresql.connection.execute(f"SET lock_timeout = {milliseconds}")


def wait_for_a_turn(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: Any) -> Any:
    """Wraps every query on SQLite, and repeats it while another connection has the write lock.

    SQLite's own wait cannot be interrupted by Ctrl-C, and the longer it has lasted the more rarely it tries,
    so newcomers overtake it. It is therefore kept to a moment.
    """
    if many:
        # Rows that have been read cannot be sent again, so the wait is done at BEGIN.
        with transaction.atomic(context["connection"].alias, savepoint=False):
            return execute(sql, params, many, context)
    began, limit = time.monotonic(), longest_wait()
    while True:
        try:
            return execute(sql, params, many, context)
        except OperationalError as error:
            is_busy = getattr(error.__cause__, "sqlite_errorcode", None) in _WORTH_ANOTHER_TRY
            has_time = limit is None or time.monotonic() - began < limit
            if not (is_busy and has_time):
                raise
        # In some states SQLite refuses without waiting at all.
        time.sleep(0.001)


def _tell_postgresql(seconds: float | None) -> None:
    if connection.vendor != "postgresql" or connection.connection is None:
        return
    if seconds == 0:
        connection.close()  # Any use of it could wait.
        return
    with suppress(Error):  # Django's health check replaces a broken connection.
        set_lock_timeout(connection, seconds)
