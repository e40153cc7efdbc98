import time
from datetime import datetime, timedelta


class Clock:
    """The machine's clock, which runs on, and can be moved."""

    def __init__(self, monkeypatch):
        self.offset, seconds = timedelta(), time.time
        monkeypatch.setattr(time, "time", lambda: seconds() + self.offset.total_seconds())

        # This also reaches code that has imported Django's `now` by name, as fields' defaults do.
        class Moved(datetime):
            @staticmethod
            def now(tz=None):
                return datetime.fromtimestamp(time.time(), tz)

        monkeypatch.setattr("django.utils.timezone.datetime", Moved)

    def move(self, **span):
        self.offset += timedelta(**span)
