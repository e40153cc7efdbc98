"""Django's PostgreSQL backend, with a limit on waiting for a lock or for a server that has gone silent.

A slow query is silent too. So after a silence, a second connection asks the server whether it is at work
for the first. If it is, the wait goes on.
"""

import time
from collections.abc import Callable, Generator
from contextlib import suppress
from typing import Any

import psycopg
from django.db.backends.postgresql import base

# A machine that loses power closes no connection. With these, each end drops the other after about a minute,
# and PostgreSQL frees its locks. The usual default is over two hours.
KEEPALIVES = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
# The shortest that psycopg allows.
CONNECT_SECONDS = 2
# This share of the longest wait passes in silence before the server is asked. Asking takes the rest.
SILENT_SHARE = 0.6

# The default suits a spinning disk, and has pages scan a whole table for a few rows. An admin's value stays.
_TRUST_INDEXES = """
    SELECT set_config(name, '1.1', false) FROM pg_settings
    WHERE name = 'random_page_cost' AND source = 'default'
"""

_IS_AT_WORK = """
    SELECT FROM pg_stat_activity WHERE pid = %s AND (
        (state = 'active' AND wait_event_type IS DISTINCT FROM 'Client')
        OR state = 'disabled'
        OR state_change > now() - interval '1 second'  -- the answer is on its way
    )
"""


class WatchedConnection(psycopg.Connection[Any]):
    """Closes itself after `longest_silence`, unless `is_worth_waiting` says otherwise."""

    longest_silence: float | None = None
    is_worth_waiting: Callable[[], bool] | None = None

    def wait(self, gen: Any, *args: Any, **kwargs: Any) -> Any:
        if self.longest_silence is None:
            return super().wait(gen, *args, **kwargs)
        try:
            return super().wait(self._watched(gen, self.longest_silence), *args, **kwargs)
        except TimeoutError:
            self.close()
            raise psycopg.OperationalError("The database has gone silent.") from None

    def _watched(self, exchange: Generator[Any, Any, Any], seconds: float) -> Generator[Any, Any, Any]:
        """psycopg resumes an exchange ten times a second, and says whether the socket is ready."""
        ready, heard_at = None, time.monotonic()
        while True:
            try:
                awaited = exchange.send(ready)
            except StopIteration as end:
                return end.value
            if ready := (yield awaited):
                heard_at = time.monotonic()
            elif time.monotonic() - heard_at > seconds:
                if not (self.is_worth_waiting and self.is_worth_waiting()):
                    raise TimeoutError
                heard_at = time.monotonic()


class DatabaseWrapper(base.DatabaseWrapper):
    longest_wait: float | None = None

    def limit_waits(self, seconds: float | None) -> None:
        if seconds == 0:
            self.close()  # any use of it could wait
        self.longest_wait = seconds
        if self.connection is not None:
            with suppress(psycopg.Error):  # Django's health check replaces a broken connection
                self._apply_limit(self.connection)

    def get_new_connection(self, conn_params: dict[str, Any]) -> WatchedConnection:
        if self.longest_wait == 0:
            raise psycopg.OperationalError("There is no time left to wait for the database.")
        self.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
        connection = self._open(self.longest_wait)
        connection.execute("; ".join(f"SET tcp_{name} = {value}" for name, value in KEEPALIVES.items()))
        connection.execute(_TRUST_INDEXES)
        # Behind a pool, the number that came with the connection is not the server's.
        [(self._server_process,)] = connection.execute("SELECT pg_backend_pid()")
        connection.is_worth_waiting = self._server_is_at_work
        self._apply_limit(connection)
        return connection

    def _open(self, seconds: float | None) -> WatchedConnection:
        parameters: dict[str, Any] = KEEPALIVES | self.get_connection_params()
        if seconds is not None:
            parameters["connect_timeout"] = max(CONNECT_SECONDS, round(seconds))
        try:
            connection = WatchedConnection.connect(autocommit=True, **parameters)
        except psycopg.errors.ConnectionTimeout:
            self._give_up()
            raise
        connection.longest_silence = seconds
        return connection

    def _apply_limit(self, connection: WatchedConnection) -> None:
        seconds = self.longest_wait
        if seconds:
            connection.longest_silence = seconds * SILENT_SHARE
        # Lifting the limit is an exchange too, and the last that is watched.
        connection.execute(f"SET lock_timeout = {max(1, round(seconds * 1000)) if seconds else 'DEFAULT'}")
        if not seconds:
            connection.longest_silence = None

    def _server_is_at_work(self) -> bool:
        try:
            with self._open(CONNECT_SECONDS) as second:
                return second.execute(_IS_AT_WORK, [self._server_process]).rowcount > 0
        except psycopg.Error:
            self._give_up()
            return False

    def _give_up(self) -> None:
        """Django reconnects unasked after an error, and each try would wait afresh."""
        if self.longest_wait is not None:
            self.longest_wait = 0
