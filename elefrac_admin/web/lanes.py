"""Each kind of request has threads of its own, so that writes which wait for the database hold up no read.

This is plain WSGI. The server gives every connection a thread, which only waits here for its answer.
"""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any
from urllib.parse import parse_qs
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings

from elefrac_admin.web.connections import connection_limit
from elefrac_admin.web.outages import WAITED

# Each thread keeps a database connection. A download writes its audit entry, and can then take minutes.
THREADS = {"writes": 8, "pages": 5, "downloads": 2, "urgent": 4, "health": 1, "overflow": 1}
# Where a request finds how many seconds it has waited for its thread.
QUEUED = "elefrac.seconds_queued"


class Lane:
    """A `ThreadPoolExecutor` would not let the process end while a download or a slow page is under way."""

    def __init__(self, threads: int) -> None:
        self.queue: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        # The last request here got a 503. Only then is time in the queue spent waiting for the database:
        # otherwise a burst is being worked off, and its end deserves as much patience as its start.
        self.is_stuck = False
        for _ in range(threads):
            Thread(target=self._take_turns, daemon=True).start()

    def run(self, work: Callable[[], Any]) -> Any:
        outcome: Future[Any] = Future()
        self.queue.put((work, outcome))
        return outcome.result()

    def _take_turns(self) -> None:
        while True:
            work, outcome = self.queue.get()
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)


class Lanes:
    def __init__(self, site: WSGIApplication) -> None:
        self._site = site
        self._longest_queue = connection_limit() // 2
        self.by_kind = {kind: Lane(threads) for kind, threads in THREADS.items()}

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        lane = self.by_kind[_kind_of(environ)]
        if lane.queue.qsize() >= self._longest_queue:
            # It would take up a connection that a read needs, so it is answered without any wait.
            lane, environ[WAITED] = self.by_kind["overflow"], float("inf")
        return lane.run(partial(self._answer, lane, time.monotonic(), environ, start_response))

    def _answer(
        self, lane: Lane, queued_at: float, environ: WSGIEnvironment, start_response: StartResponse
    ) -> Iterable[bytes]:
        """Writes the body from this thread, because a download goes on using its database connection."""
        environ[QUEUED] = time.monotonic() - queued_at
        if lane.is_stuck:
            environ.setdefault(WAITED, environ[QUEUED])
        write: Any = None

        def start(status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Any:
            nonlocal write
            lane.is_stuck = status.startswith("503")
            write = start_response(status, headers, exc_info)
            return write

        body: Any = self._site(environ, start)
        if isinstance(body, environ["wsgi.file_wrapper"]):
            return body  # The server sends a file without holding a thread.
        try:
            for chunk in body:
                write(chunk)
        finally:
            body.close()
        return []


def _kind_of(environ: WSGIEnvironment) -> str:
    if environ["PATH_INFO"] == "/healthz":
        return "health"
    if environ["PATH_INFO"] in settings.URGENT_PATHS:
        return "urgent"
    if environ["REQUEST_METHOD"] not in ("GET", "HEAD"):
        return "writes"
    return "downloads" if "export" in parse_qs(environ["QUERY_STRING"]) else "pages"
