from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any, Self

import django_tables2 as tables
from django.core.paginator import Paginator
from django.http import HttpRequest
from django.utils.html import format_html
from django_tables2.data import TableQuerysetData
from django_tables2.rows import BoundRows
from more_itertools import chunked

from elefrac_admin import wording
from elefrac_admin.web import markup
from elefrac_admin.web.paging import Window, stably_ordered

ROWS_PER_PAGE, ROWS_PER_READ = 25, 2000

# For a column's `attrs`.
PROSE = {"td": {"class": "prose"}}
WRAPPING = {"td": {"class": "wrap"}}
NOT_ON_PHONES = {"th": {"class": "optional"}, "td": {"class": "optional muted"}}


class Table(tables.Table):
    class Meta:
        default = "–"

    def sorted_for(self, request: HttpRequest) -> Self:
        asked = request.GET.get(self.prefixed_order_by_field, "")
        name = asked.removeprefix("-")
        if name in self.columns.names() and self.columns[name].orderable:
            self.order_by = asked
        return self

    def for_request(self, request: HttpRequest, per_page: int = ROWS_PER_PAGE) -> Self:
        self.request = request  # for cells that hold a form
        asked, rows = request.GET.get(self.prefixed_page_field, ""), self.sorted_for(request).rows
        if isinstance(self.data, TableQuerysetData):
            wanted = int(asked) if asked.isdecimal() and len(asked) < 10 else 1
            self.window = Window(self.data.data, wanted, per_page)
            rows = BoundRows(self.window, self)
        self.paginator = Paginator(rows, per_page)
        page: Any = self.paginator.get_page(asked)
        self.page = page
        self.complete(page.object_list.data)
        return self

    def rows_to_show(self) -> Iterator[Iterator[tuple[str, object]]]:
        """Gives each cell with its `td`'s attributes, which the library would work out anew for every row."""
        attributes = [
            format_html('{} data-label="{}"', column.attrs["td"].as_html(), column.header)
            for column in self.columns
        ]
        return (zip(attributes, row, strict=True) for row in self.paginated_rows)

    def export(self) -> Iterator[Sequence[object]]:
        """A header, then unformatted values. A method `value_NAME(record)` overrides a column's."""
        columns = [column for column in self.columns.iterall() if not column.column.exclude_from_export]
        yield [column.name for column in columns]
        cells = [
            getattr(self, f"value_{column.name}", None) or _reader(column.accessor) for column in columns
        ]
        for records in chunked(stably_ordered(self.data.data).iterator(ROWS_PER_READ), ROWS_PER_READ):
            self.complete(records)
            yield from ([cell(record) for cell in cells] for record in records)

    def complete(self, records: list[Any]) -> None:
        """Adds to records that are about to be shown or exported whatever their query cannot."""


def _reader(accessor: str) -> Callable[[Any], Any]:
    """The library's resolver would take most of an export's time, so it reads only what is no attribute."""
    attribute, resolve = attrgetter(accessor.replace("__", ".")), tables.A(accessor).resolve

    def read(record: Any) -> Any:
        try:
            value = attribute(record)
        except AttributeError:
            return resolve(record, quiet=True)
        return value() if callable(value) else value

    return read


class ExplainedColumn(tables.Column):
    """A column whose header offers the `hint`."""

    def __init__(self, *args: Any, hint: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.hint = hint


class NumberColumn(ExplainedColumn):
    def __init__(self, *args: Any, places: int = 0, on_phones: bool = True, **kwargs: Any) -> None:
        attrs = {"cell": {"class": "number" if on_phones else "number optional"}}
        super().__init__(*args, attrs=attrs, initial_sort_descending=True, **kwargs)
        self.places = places

    def render(self, value: float) -> str:
        return wording.number(value, self.places)


class CountColumn(NumberColumn):
    def render(self, value: float) -> str:
        return wording.count(value)


class ChangeColumn(NumberColumn):
    def render(self, value: float) -> str:
        return markup.change(value, self.places)


class PercentColumn(NumberColumn):
    def render(self, value: float) -> str:
        return wording.percent(value, self.places)


class TimeColumn(tables.Column):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, initial_sort_descending=True, **kwargs)

    def render(self, value: datetime) -> str:
        return markup.moment(value)
