"""How numbers and times are written, on every page."""

from datetime import date, datetime

from django.utils import dateformat, timezone
from django.utils.html import format_html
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


def change(value: float | None, places: int = 1) -> str:
    if value is None or round(value, places) == 0:
        return number(value, places)
    direction, sign = ("up", "+") if value > 0 else ("down", "")
    return format_html('<span class="{}">{}{}</span>', direction, sign, number(value, places))


def day(value: date | None) -> str:
    if isinstance(value, datetime):
        value = timezone.localdate(value)
    return BLANK if value is None else dateformat.format(value, "j M Y")


def moment(value: datetime | None) -> str:
    if value is None:
        return BLANK
    local = timezone.localtime(value)
    exact, short = local.isoformat(timespec="seconds"), dateformat.format(local, "j M Y, H:i")
    return format_html('<time datetime="{0}" title="{0}">{1}</time>', exact, short)


def exact_time(value: datetime) -> str:
    """Plain text must name its zone: the reader's, or that of whoever started the job."""
    return f"{timezone.localtime(value):%Y-%m-%d %H:%M:%S} {timezone.get_current_timezone_name()}"


def span(start: datetime, end: datetime) -> str:
    """Such as "2 days, 3 hours"."""
    return timesince(start, end).replace("\u00a0", " ")


def badge(text: str, tone: str = "") -> str:
    return format_html('<span class="badge {}">{}</span>', tone, text)


def explained(label: object, meaning: str) -> str:
    """A button, since a title alone reaches neither a keyboard nor a finger. site.js shows the meaning."""
    return format_html('<button type="button" class="term" title="{}">{}</button>', meaning, label)


def score_line(first: float | None, second: float | None) -> str:
    return "" if first is None or second is None else f"{score(first)} to {score(second)}"
