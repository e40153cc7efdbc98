"""How numbers and times are written, in pages, messages and reports."""

from collections.abc import Iterable
from datetime import date, datetime

from django.utils import dateformat, timezone
from django.utils.timesince import timesince

BLANK = "–"
# A template gives the second for a figure that an older report lacks.
_UNKNOWN = (None, "")


def number(value: float | None, places: int = 0) -> str:
    """Writes a number with no thousands separator, as ratings are written."""
    return BLANK if value in _UNKNOWN else f"{value:z.{places}f}".replace("-", "−")


def count(value: float | None) -> str:
    return BLANK if value is None else f"{value:,.0f}"


def score(value: float | None) -> str:
    """Writes a score with as many decimals as it needs, up to two."""
    return BLANK if value is None else f"{value:z,.2f}".rstrip("0").rstrip(".").replace("-", "−")


def clock(seconds: int) -> str:
    """Writes a length of time as 12:34, or 1:02:03."""
    minutes, hours = seconds // 60 % 60, seconds // 3600
    return f"{hours}:{minutes:02}:{seconds % 60:02}" if hours else f"{minutes}:{seconds % 60:02}"


def counted(value: int, noun: str, plural: str = "") -> str:
    return f"{value:,} {noun if value == 1 else plural or noun + 's'}"


def named_in_notes(names_by_remark: dict[str, list[str]]) -> list[str]:
    """A sentence for each remark that applies to anyone."""
    return [f"{remark}: {', '.join(names)}." for remark, names in names_by_remark.items() if names]


def percent(value: float | None, places: int = 0) -> str:
    return BLANK if value in _UNKNOWN else f"{value:z.{places}%}".replace("-", "−")


def day(value: date | None) -> str:
    if isinstance(value, datetime):
        value = timezone.localdate(value)
    return BLANK if value is None else dateformat.format(value, "j M Y")


def exact_time(value: datetime) -> str:
    """Plain text must name its zone: the reader's, or that of whoever started the job."""
    return f"{timezone.localtime(value):%Y-%m-%d %H:%M:%S} {timezone.get_current_timezone_name()}"


def span(start: datetime, end: datetime) -> str:
    """Such as "2 days, 3 hours"."""
    return timesince(start, end).replace("\u00a0", " ")


def score_line(first: float | None, second: float | None) -> str:
    return "" if first is None or second is None else f"{score(first)} to {score(second)}"


EXAMPLES = 10


def some_of(examples: Iterable[object]) -> str:
    """Gives the count and the first few, such as "2 (a, b)"."""
    texts = list(map(str, examples))
    return f"{len(texts):,} ({', '.join(texts[:EXAMPLES])}{', …' if len(texts) > EXAMPLES else ''})"
