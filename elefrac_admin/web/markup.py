"""Figures and times as pieces of HTML."""

from datetime import datetime

from django.utils import dateformat, timezone
from django.utils.html import format_html

from elefrac_admin.wording import BLANK, number


def change(value: float | None, places: int = 1) -> str:
    if value is None or round(value, places) == 0:
        return number(value, places)
    direction, sign = ("up", "+") if value > 0 else ("down", "")
    return format_html('<span class="{}">{}{}</span>', direction, sign, number(value, places))


def moment(value: datetime | None) -> str:
    if value is None:
        return BLANK
    local = timezone.localtime(value)
    exact, short = local.isoformat(timespec="seconds"), dateformat.format(local, "j M Y, H:i")
    return format_html('<time datetime="{0}" title="{0}">{1}</time>', exact, short)


def badge(text: str, tone: str = "") -> str:
    return format_html('<span class="badge {}">{}</span>', tone, text)


def explained(label: object, meaning: str) -> str:
    """A button, since a title alone reaches neither a keyboard nor a finger. site.js shows the meaning."""
    return format_html('<button type="button" class="term" title="{}">{}</button>', meaning, label)
