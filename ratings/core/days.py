"""UTC days, by which history is summed up."""

from datetime import UTC, date, datetime, time, timedelta

import numpy as np

from ratings.core.ledger import EPOCH, INSTANT, Array

DAY = timedelta(days=1)


def start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)


def days_and_modes(matches: Array) -> tuple[list[tuple[date, str]], Array]:
    """Lists the days and modes of a batch's matches, and gives each match's place in that list."""
    modes, mode = np.unique(matches["mode"], return_inverse=True)
    keys, place = np.unique(matches["at"] // (DAY // INSTANT) * len(modes) + mode, return_inverse=True)
    places = [(EPOCH.date() + key // len(modes) * DAY, str(modes[key % len(modes)])) for key in keys.tolist()]
    return places, place


def day_of(moment: datetime) -> date:
    return moment.astimezone(UTC).date()
