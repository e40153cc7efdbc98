"""One view that gives any list its filters, sorting, pages and CSV."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django_filters import FilterSet

from elefrac_admin.audit.services import audit
from elefrac_admin.db.locks import read_snapshot
from elefrac_admin.tablefile.writing import csv_lines
from elefrac_admin.web.filters import active_filters
from elefrac_admin.web.forms import require_order
from elefrac_admin.web.pages import Page
from elefrac_admin.web.tables import Table


class ListPage(Page):
    table_class: type[Table]
    filterset_class: type[FilterSet] = FilterSet
    export_name = ""
    # Filters and columns that no index serves. A list with any needs the filters `since` and `until`.
    slow_filters: tuple[str, ...] = ()
    slow_sorts: tuple[str, ...] = ()
    # With one of those, a page has time to try about so many rows.
    most_tried = 10_000

    def rows(self) -> QuerySet[Any]:
        raise NotImplementedError

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if self.export_name and request.GET.get("export") == "csv" and self._filterset().is_valid():
            audit(self.actor, "Exported a list", detail=self.export_name)
            return csv_download(f"{self.export_name}.csv", self._csv())
        return super().get(request, *args, **kwargs)

    def content(self) -> dict[str, Any]:
        filterset = self._filterset()
        # A filter that cannot be read shows its error and no rows, never the unfiltered list.
        rows = filterset.qs if filterset.is_valid() else filterset.queryset.none()
        first_day = self._first_day_searched(filterset) if filterset.is_valid() else None
        if first_day:
            rows = filterset.filters["since"].filter(rows, first_day)
        return {
            "table": self.table_class(rows).for_request(self.request),
            "first_day_searched": first_day,
            "day_before_those": first_day and first_day - timedelta(days=1),
            "filter_form": filterset.form,
            "chips": active_filters(filterset.form, self.request.GET),
        }

    def _first_day_searched(self, filterset: FilterSet) -> date | None:
        """With a slow filter or sort, a page searches only the latest days, and links to earlier ones."""
        asked = {
            name: value for name, value in filterset.form.cleaned_data.items() if value not in (None, "")
        }
        sort = self.request.GET.get("sort", "").removeprefix("-")
        if asked.keys().isdisjoint(self.slow_filters) and sort not in self.slow_sorts:
            return None
        rows, until = filterset.queryset, filterset.filters["until"]
        for name in asked.keys() - set(self.slow_filters):
            rows = filterset.filters[name].filter(rows, asked[name])
        times = rows.order_by(f"-{until.field_name}").values_list(until.field_name, flat=True)
        if (edge := times[self.most_tried :].first()) is None:
            return None
        day = timezone.localdate(edge)
        return day if until.filter(rows, day - timedelta(days=1)).exists() else None

    def _filterset(self) -> FilterSet:
        filterset = self.filterset_class(self.request.GET, queryset=self.rows(), request=self.request)
        if filterset.is_valid():
            bounds = {(each.field_name, each.lookup_expr): name for name, each in filterset.filters.items()}
            for (column, lookup), low in bounds.items():
                if lookup == "gte" and (column, "lte") in bounds:
                    require_order(filterset.form, low, bounds[column, "lte"])
        return filterset

    def _csv(self) -> Iterator[str]:
        with read_snapshot():
            yield from csv_lines(self.table_class(self._filterset().qs).sorted_for(self.request).export())


def csv_download(file_name: str, lines: Iterator[str]) -> StreamingHttpResponse:
    # Unlike `chain`, a generator closes `lines`, and so their snapshot, if the download is broken off.
    def with_byte_order_mark() -> Iterator[str]:
        yield "\ufeff"  # without it, Excel garbles names outside ASCII
        yield from lines

    headers = {"Content-Disposition": str(content_disposition_header(True, file_name))}
    return StreamingHttpResponse(
        with_byte_order_mark(), content_type="text/csv; charset=utf-8", headers=headers
    )
