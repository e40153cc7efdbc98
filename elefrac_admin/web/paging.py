"""Sorting and paging that an index can serve, however long the list."""

from functools import cached_property
from typing import Any

from django.core.exceptions import FieldDoesNotExist
from django.db.models import F, OrderBy, QuerySet

from elefrac_admin.db.sorting import NAME_FIELDS, Caseless

# Counting a million rows would take longer than all the rest of a page.
MOST_COUNTED = 5000


def stably_ordered(rows: QuerySet[Any]) -> QuerySet[Any]:
    """Blanks go last on both databases, and ties keep their order from page to page."""
    return rows.order_by(*_terms(rows, _keys(rows)))


class Window:
    """A sorted query as a paginator sees it. Its length stops a little past the page that is `wanted`."""

    def __init__(self, rows: QuerySet[Any], wanted: int, per_page: int) -> None:
        self._rows, self._keys = rows, _keys(rows)
        self._most = max(MOST_COUNTED, (wanted + 1) * per_page)

    @cached_property
    def _counted(self) -> int:
        return self._rows.order_by().values("pk")[: self._most + 1].count()

    @property
    def goes_on(self) -> bool:
        return self._counted > self._most

    def __len__(self) -> int:
        return min(self._counted, self._most)

    def __getitem__(self, part: slice) -> list[Any]:
        if not self.goes_on:
            return list(stably_ordered(self._rows)[part])
        # Sorting only the keys spares the database every other column and join.
        keys = self._primary_keys(part)
        found = {row.pk: row for row in self._rows.filter(pk__in=keys).order_by()}
        return [found[key] for key in keys]

    def _primary_keys(self, part: slice) -> list[Any]:
        (first, *others), everything = self._keys, self._rows.values_list("pk", flat=True)
        if not _may_be_blank(self._rows, first):
            return list(stably_ordered(everything)[part])
        # No one index puts blanks last in both directions, so they are read apart.
        column, then = first.lstrip("-"), _terms(self._rows, others)
        # A blank is not equal to itself. With `isnull`, SQLite would pass over a joined table's index.
        filled = everything.filter(**{column: F(column)}).order_by(_term(first), *then)
        rows = list(filled[part])
        if len(rows) == part.stop - part.start:
            return rows
        before = part.start + len(rows) if rows else filled.count()
        blanks = everything.filter(**{f"{column}__isnull": True}).order_by(*then)
        return rows + list(blanks[max(0, part.start - before) : part.stop - before])


def _keys(rows: QuerySet[Any]) -> list[str]:
    keys = [str(key) for key in rows.query.order_by]
    return [*keys, "-pk" if keys and keys[0].startswith("-") else "pk"]


def _terms(rows: QuerySet[Any], keys: list[str]) -> list[Any]:
    return [_term(key, blanks_last=_may_be_blank(rows, key)) for key in keys]


def _term(key: str, *, blanks_last: bool = False) -> OrderBy:
    path = key.lstrip("-")
    value = Caseless(path) if path.split("__")[-1] in NAME_FIELDS else F(path)
    return OrderBy(value, descending=key.startswith("-"), nulls_last=blanks_last or None)


def _may_be_blank(rows: QuerySet[Any], key: str) -> bool:
    model: Any = rows.model
    for name in key.lstrip("-").split("__"):
        try:
            field = model._meta.pk if name == "pk" else model._meta.get_field(name)
        except FieldDoesNotExist:  # an annotation
            return True
        if field.null:
            return True
        model = field.related_model
    return False
