"""UTC days, by which history is summed up, and matches whose time or date is unknown."""

from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

import numpy as np

from ratings.core.ledger import EPOCH, INSTANT, Array, microseconds

DAY = timedelta(days=1)
# Matches with no date are kept in order by instants in 1970, before this one. No file can give a year before
# 1971, which began on this UTC day in the east.
DATED_FROM = datetime(1970, 12, 31, tzinfo=UTC)
DATED_FROM_MICROSECONDS = microseconds(DATED_FROM)
FIRST_DATED_DAY = DATED_FROM.date()


def is_undated(played_at: datetime) -> bool:
    return played_at < DATED_FROM


class Played(NamedTuple):
    """When a match was played. Its instant sets the rating order, but may be made up, so show `known`."""

    at: datetime
    # The day, if the source gave no time.
    on: date | None = None

    @property
    def known(self) -> datetime | date | None:
        return None if is_undated(self.at) else self.on or self.at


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
