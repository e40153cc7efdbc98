"""Compares stored times with now, though the clock may have been set back since they were stored.

Such a time lies ahead, and says nothing of how long ago it was. So it never counts as recent.
"""

from datetime import datetime, timedelta

from django.utils import timezone

# The clocks of a site's machines may differ by this much.
LEEWAY = timedelta(minutes=1)


def the_last(span: timedelta) -> tuple[datetime, datetime]:
    """The earliest and the latest time that count as recent, for a `__range` lookup."""
    now = timezone.now()
    return now - span, now + LEEWAY


def is_recent(moment: datetime, span: timedelta) -> bool:
    earliest, latest = the_last(span)
    return earliest < moment <= latest
