"""Sets up each new connection to the site's database, where Django has no option for it."""

from typing import Any

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS

from elefrac_admin.db.sorting import teach_sqlite_to_fold
from elefrac_admin.db.waiting import longest_wait, set_lock_timeout, wait_for_a_turn

MILLISECONDS_A_TRY = 20

# The default suits a spinning disk, and has pages scan a whole table for a few rows. An admin's value stays.
_TRUST_INDEXES = """
    SELECT set_config(name, '1.1', false) FROM pg_settings
    WHERE name = 'random_page_cost' AND source = 'default'
"""
# Compiling a plan takes longer than a page's queries run, or a job's for one batch.
_NO_COMPILING = "SET jit = off"


def set_up_connection(connection: Any, **kwargs: Any) -> None:
    """Receives Django's `connection_created`."""
    if connection.vendor == "sqlite":
        teach_sqlite_to_fold(connection)
    if connection.alias != DEFAULT_DB_ALIAS:
        return
    if connection.vendor == "sqlite":
        _set_up_sqlite(connection)
    else:
        _set_up_postgresql(connection)


def _set_up_sqlite(sqlite: Any) -> None:
    sqlite.connection.execute(f"PRAGMA busy_timeout = {MILLISECONDS_A_TRY}")
    # Wrappers outlive a connection. This one goes first, because `execute_wrapper` ends by removing the last.
    if wait_for_a_turn not in sqlite.execute_wrappers:
        sqlite.execute_wrappers.insert(0, wait_for_a_turn)


def _set_up_postgresql(postgresql: Any) -> None:
    # These are not sent as the option `options`, which a connection pool refuses and an admin may be using.
    keepalives = (f"SET tcp_{name} = {value}" for name, value in settings.POSTGRESQL_KEEPALIVES.items())
    postgresql.connection.execute("; ".join([*keepalives, _TRUST_INDEXES, _NO_COMPILING]))
    set_lock_timeout(postgresql, longest_wait())
