"""How pages show and filter when a match was played."""

from datetime import date, datetime
from typing import Any

from django.db.models import QuerySet
from django.utils.html import format_html

from elefrac_admin import wording
from elefrac_admin.web import markup
from elefrac_admin.web.filters import DayFilter
from elefrac_admin.web.tables import TimeColumn
from ratings.core.days import Played
from ratings.ledger.played import played_since, played_until

UNKNOWN = "date unknown"


def played_time(played: Played) -> str:
    known = played.known
    if known is None:
        return UNKNOWN
    if isinstance(known, datetime):
        return markup.moment(known)
    return format_html('<time datetime="{}">{}</time>', known.isoformat(), wording.day(known))


def played_day(played: Played) -> str:
    return UNKNOWN if played.known is None else wording.day(played.known)


class PlayedColumn(TimeColumn):
    """It reads a `Played`, so give it an `order_by`."""

    def render(self, value: Any) -> str:
        return played_time(value)


class PlayedFilter(DayFilter):
    """`on` names the field that holds the day of a match with no time."""

    def __init__(self, *args: Any, on: str = "played_on", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._on = on

    def filter(self, rows: QuerySet[Any], day: date | None) -> QuerySet[Any]:
        bound = played_since if self.lookup_expr == "gte" else played_until
        return rows if day is None else rows.filter(bound(day, self.field_name, self._on))
