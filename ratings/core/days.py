"""UTC days, by which history is summed up."""

from datetime import UTC, date, datetime, time, timedelta

DAY = timedelta(days=1)


def start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)


def day_of(moment: datetime) -> date:
    return moment.astimezone(UTC).date()
