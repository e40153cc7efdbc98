"""SQLite keeps deleted rows in its free pages and its log. PostgreSQL's autovacuum sees to its own."""

import time

from django.db import connection

from elefrac_admin.db.waiting import waiting_at_most
from elefrac_admin.scratch import remove_abandoned_scratch

SECONDS_BETWEEN_TRIES = 0.1


def overwrite_what_is_deleted() -> None:
    """The setting holds for this connection, from now on."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA secure_delete = ON")


def drop_old_copies() -> None:
    """Removes the copies that killed processes left, and rewrites SQLite's whole file.

    Nothing would rewrite it later, so even a request waits for its turn.
    """
    remove_abandoned_scratch()
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with waiting_at_most(None), connection.cursor() as cursor:
            cursor.execute("VACUUM")
        empty_the_log()


def empty_the_log(tries: int = 5) -> None:
    """If a reader still needs the log, this is left to the next sweep.

    A truncating checkpoint keeps writers out while it waits for readers, so each try lasts only a moment.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        for attempt in range(tries):
            time.sleep(SECONDS_BETWEEN_TRIES if attempt else 0)
            # This kind does the copying, and holds up nobody.
            is_busy, pages, copied = cursor.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
            if not is_busy and copied == pages:
                is_busy, _, _ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
                if not is_busy:
                    return
