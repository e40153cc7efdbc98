"""Django's SQLite backend, with a wait for the write lock that is endless unless it is limited.

SQLite's own wait cannot be interrupted by Ctrl-C, and the longer it has lasted the more rarely it tries,
so newcomers overtake it. It is therefore kept to a moment here, and repeated.
"""

import sqlite3
import time
from collections.abc import Callable
from typing import Any

from django.db import OperationalError, transaction
from django.db.backends.sqlite3 import base

MILLISECONDS_A_TRY = 20
_WORTH_ANOTHER_TRY = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY}

# Left to find out by itself that these need no adapting, Python takes a fifth of a long insert's time.
sqlite3.register_adapter(bool, int)
sqlite3.register_adapter(type(None), lambda nothing: nothing)


class DatabaseWrapper(base.DatabaseWrapper):
    longest_wait: float | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._wait_for_a_turn)

    def limit_waits(self, seconds: float | None) -> None:
        self.longest_wait = seconds

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        connection.execute(f"PRAGMA busy_timeout = {MILLISECONDS_A_TRY}")
        return connection

    def _wait_for_a_turn(
        self, execute: Callable[..., Any], sql: str, params: Any, many: bool, context: Any
    ) -> Any:
        if many:
            # Rows that have been read cannot be sent again, so the wait is done at BEGIN.
            with transaction.atomic(self.alias, savepoint=False):
                return execute(sql, params, many, context)
        began = time.monotonic()
        while True:
            try:
                return execute(sql, params, many, context)
            except OperationalError as error:
                has_time = self.longest_wait is None or time.monotonic() - began < self.longest_wait
                if not (
                    has_time and getattr(error.__cause__, "sqlite_errorcode", None) in _WORTH_ANOTHER_TRY
                ):
                    raise
            # In some states SQLite refuses without waiting at all.
            time.sleep(0.001)
