"""Locks and snapshots that behave alike on SQLite and PostgreSQL, across processes."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import Error, OperationalError, connection, transaction
from filelock import FileLock, Timeout


class Busy(Exception):
    """Another process holds the lock."""


@contextmanager
def write_lock(name: str) -> Iterator[None]:
    """A transaction that no other with this name overlaps. SQLite has only one writer anyway."""
    with transaction.atomic():
        if connection.vendor == "postgresql":
            _advisory("pg_advisory_xact_lock", name)
        yield


@contextmanager
def process_lock(name: str, *, wait: bool = True) -> Iterator[None]:
    """A lock that spans transactions, and ends when its holder dies, however it dies."""
    hold = _session_lock if connection.vendor == "postgresql" else _file_lock
    with hold(name, wait):
        yield


def is_held(name: str) -> bool:
    """Says whether some other process or thread has this process lock."""
    with suppress(Busy), process_lock(name, wait=False):
        return False
    return True


def discard_lock(name: str) -> None:
    """Call it for a process lock that will never guard anything again."""
    with suppress(OSError):
        _lock_file(name).unlink()


@contextmanager
def read_snapshot() -> Iterator[None]:
    """Every query inside sees the database as of one moment, and no writer is held up."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
    else:
        with _deferred_sqlite_transactions(connection), transaction.atomic():
            yield


@contextmanager
def _deferred_sqlite_transactions(sqlite: Any) -> Iterator[None]:
    sqlite.ensure_connection()  # connecting sets the mode from the settings
    usual, sqlite.transaction_mode = sqlite.transaction_mode, "DEFERRED"
    try:
        yield
    finally:
        sqlite.transaction_mode = usual


@contextmanager
def _session_lock(name: str, wait: bool) -> Iterator[None]:
    if wait:
        _advisory("pg_advisory_lock", name)
    elif not _advisory("pg_try_advisory_lock", name):
        raise Busy(name)
    session = connection.connection

    def only_while_held(execute: Any, *query: Any) -> Any:
        # Django reconnects unasked after a failed rollback, and the lock may be someone else's by then.
        if connection.connection is not session:
            raise OperationalError("The connection to the database was lost.")
        return execute(*query)

    with connection.execute_wrapper(only_while_held):
        try:
            yield
        finally:
            with suppress(Error):  # a lost connection has let go already
                _advisory("pg_advisory_unlock", name)


@contextmanager
def _file_lock(name: str, wait: bool) -> Iterator[None]:
    try:
        held = FileLock(_lock_file(name)).acquire(blocking=wait)
    except Timeout:
        raise Busy(name) from None
    with held:
        yield


def _lock_file(name: str) -> Path:
    return settings.DATA_DIR / "locks" / f"{name}.lock"


def _advisory(function: str, name: str) -> bool:
    key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s)", [key])
        return bool(cursor.fetchone()[0])
