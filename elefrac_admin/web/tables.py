from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, Self

import django_tables2 as tables
from django.db.models import F, QuerySet
from django.http import HttpRequest
from django_tables2.data import TableQuerysetData

from elefrac_admin.web import formats

ROWS_PER_PAGE = 25

# For a column's `attrs`.
PROSE = {"td": {"class": "prose"}}
NOT_ON_PHONES = {"th": {"class": "optional"}, "td": {"class": "optional muted"}}


class Table(tables.Table):
    class Meta:
        default = "–"

    def sorted_for(self, request: HttpRequest) -> Self:
        asked = request.GET.get(self.prefixed_order_by_field, "")
        name = asked.removeprefix("-")
        if name in self.columns.names() and self.columns[name].orderable:
            self.order_by = asked
        if isinstance(self.data, TableQuerysetData):
            self.data.data = _stably_ordered(self.data.data)
        return self

    def for_request(self, request: HttpRequest, per_page: int = ROWS_PER_PAGE) -> Self:
        self.request = request  # for cells that hold a form
        self.sorted_for(request).paginate(per_page=per_page)
        self.page = self.paginator.get_page(request.GET.get(self.prefixed_page_field))
        return self

    def export(self) -> Iterator[Sequence[object]]:
        """A header, then unformatted values."""
        columns = [column for column in self.columns.iterall() if not column.column.exclude_from_export]
        yield [column.name for column in columns]
        for record in self.data.data.iterator(chunk_size=2000):
            yield [tables.A(column.accessor).resolve(record, quiet=True) for column in columns]


def _stably_ordered(rows: QuerySet[Any]) -> QuerySet[Any]:
    """Blanks go last on both databases, and ties keep their order from page to page."""
    keys = [str(key) for key in rows.query.order_by]
    terms = [F(k[1:]).desc(nulls_last=True) if k[0] == "-" else F(k).asc(nulls_last=True) for k in keys]
    return rows.order_by(*terms, "-pk" if keys and keys[0][0] == "-" else "pk")


class NumberColumn(tables.Column):
    def __init__(
        self, *args: Any, places: int = 0, hint: str = "", on_phones: bool = True, **kwargs: Any
    ) -> None:
        classes = "number" if on_phones else "number optional"
        attrs = {"th": {"class": classes, "title": hint or None}, "td": {"class": classes}}
        super().__init__(*args, attrs=attrs, initial_sort_descending=True, **kwargs)
        self.places = places

    def render(self, value: float) -> str:
        return formats.number(value, self.places)


class ChangeColumn(NumberColumn):
    def render(self, value: float) -> str:
        return formats.change(value, self.places)


class PercentColumn(NumberColumn):
    def render(self, value: float) -> str:
        return formats.percent(value, self.places)


class TimeColumn(tables.Column):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, initial_sort_descending=True, **kwargs)

    def render(self, value: datetime) -> str:
        return formats.moment(value)
