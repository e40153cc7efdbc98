"""Django's PostgreSQL backend, with a limit on waiting for a server that has gone silent.

No option can do this. The server enforces `statement_timeout` itself, and keepalives and `tcp_user_timeout`
are content while a frozen server's machine, or a proxy, still takes packets. tests/shell/test_waiting.py
shows Django's own backend waiting on with all of them set.

A slow query is silent too. So after a silence, a second connection asks the server whether it is at work
for the first. If it is, the wait goes on.
"""

import time
from collections.abc import Callable, Generator
from typing import Any

import psycopg
from django.db.backends.postgresql import base

from elefrac_admin.db.waiting import give_up_waiting, longest_wait

# The shortest that psycopg allows.
CONNECT_SECONDS = 2
# This share of the longest wait passes in silence before the server is asked. Asking takes the rest.
SILENT_SHARE = 0.6

_IS_AT_WORK = """
    SELECT FROM pg_stat_activity WHERE pid = %s AND (
        (state = 'active' AND wait_event_type IS DISTINCT FROM 'Client')
        OR state = 'disabled'
        OR state_change > now() - interval '1 second'  -- the answer is on its way
    )
"""


class WatchedConnection(psycopg.Connection[Any]):
    """Closes itself after its `longest_silence`, unless `is_worth_waiting` says otherwise."""

    longest_silence: Callable[[], float | None]
    is_worth_waiting: Callable[[], bool] | None = None

    def wait(self, gen: Any, *args: Any, **kwargs: Any) -> Any:
        seconds = self.longest_silence()
        if seconds is None:
            return super().wait(gen, *args, **kwargs)
        try:
            return super().wait(self._watched(gen, seconds), *args, **kwargs)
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
    def get_new_connection(self, conn_params: dict[str, Any]) -> WatchedConnection:
        if longest_wait() == 0:
            raise psycopg.OperationalError("There is no time left to wait for the database.")
        self.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
        connection = self._open(longest_wait())
        # Behind a pool, the number that came with the connection is not the server's.
        [(self._server_process,)] = connection.execute("SELECT pg_backend_pid()")
        connection.longest_silence, connection.is_worth_waiting = _silence_allowed, self._server_is_at_work
        return connection

    def _open(self, seconds: float | None) -> WatchedConnection:
        parameters = self.get_connection_params()
        if seconds is not None:
            parameters["connect_timeout"] = max(CONNECT_SECONDS, round(seconds))
        try:
            connection = WatchedConnection.connect(autocommit=True, **parameters)
        except psycopg.errors.ConnectionTimeout:
            give_up_waiting()
            raise
        connection.longest_silence = lambda: seconds
        return connection

    def _server_is_at_work(self) -> bool:
        try:
            with self._open(CONNECT_SECONDS) as second:
                return second.execute(_IS_AT_WORK, [self._server_process]).rowcount > 0
        except psycopg.Error:
            give_up_waiting()
            return False


def _silence_allowed() -> float | None:
    seconds = longest_wait()
    return None if seconds is None else seconds * SILENT_SHARE
