from datetime import timedelta
from typing import Any

from celery import beat


class Scheduler(beat.Scheduler):
    """Celery's own would wait for a clock that was set back to catch up.

    Every scheduled task is safe to repeat. So this one then runs them all, and needs no memory between runs.
    """

    def tick(self, *args: Any, **kwargs: Any) -> Any:
        now, entries = self.app.now(), self.schedule.values()
        if any(entry.last_run_at and entry.last_run_at > now for entry in entries):
            for entry in entries:
                entry.last_run_at = now - timedelta(days=1)
            self.populate_heap()
        return super().tick(*args, **kwargs)
