"""Each kind of request has threads of its own, so that writes which wait for the database hold up no read.

Left alone, waitress has one queue for all.
"""

import time
from typing import Any
from urllib.parse import parse_qs

from waitress.task import ThreadedTaskDispatcher, WSGITask

from elefrac_admin.web.outages import WAITED

# Each thread keeps a database connection. A download writes its audit entry, and can then take minutes.
THREADS = {"writes": 8, "pages": 5, "downloads": 2, "health": 1, "overflow": 1}


class Lane(ThreadedTaskDispatcher):
    # The last request to end here got a 503. Only then is time in the queue spent waiting for the database:
    # otherwise a burst is being worked off, and its end deserves as much patience as its start.
    is_stuck = False


class Lanes:
    """Stands in for waitress's dispatcher."""

    def __init__(self, longest_queue: int) -> None:
        self._longest_queue = longest_queue
        self._lanes = {name: Lane() for name in THREADS}
        for name, lane in self._lanes.items():
            lane.set_thread_count(THREADS[name])

    def add_task(self, channel: Any) -> None:
        request = channel.requests[0]
        request.lane, request.queued_at = self._lanes[_kind_of(request)], time.monotonic()
        if len(request.lane.queue) >= self._longest_queue:
            # It would take up a connection that a read needs, so it is answered without any wait.
            request.lane, request.queued_at = self._lanes["overflow"], None
        request.lane.add_task(channel)

    def shutdown(self) -> None:
        for lane in self._lanes.values():
            lane.set_thread_count(0)
        for lane in self._lanes.values():
            lane.shutdown()


class TaskInLane(WSGITask):
    request: Any

    def execute(self) -> None:
        lane, queued_at = self.request.lane, self.request.queued_at
        if queued_at is None:
            self.get_environment()[WAITED] = float("inf")
        elif lane.is_stuck:
            self.get_environment()[WAITED] = time.monotonic() - queued_at
        super().execute()
        lane.is_stuck = self.status.startswith("503")


def _kind_of(request: Any) -> str:
    if request.error or request.path == "/healthz":  # waitress answers a malformed request by itself
        return "health"
    if request.command not in ("GET", "HEAD"):
        return "writes"
    return "downloads" if "export" in parse_qs(request.query) else "pages"
