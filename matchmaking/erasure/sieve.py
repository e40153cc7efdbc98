"""Has the database pick the rows that may hold a word, so that Python reads only those."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from django.db.models import Model, Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.db.models.lookups import IContains

from elefrac_admin.db.bulk import in_batches
from matchmaking.core.redaction import fragments_of
from matchmaking.erasure.columns import ANSWER, FREE_TEXT, REPORTS, Column

# With more, reading every row is no slower.
MOST_FRAGMENTS = 50

RowKeys = Mapping[type[Model], Collection[int]]


class Sieve:
    """It lets through too many rows, never too few. The empty word lets all of them through."""

    def __init__(self, words: Iterable[str], also: RowKeys | None = None) -> None:
        self._words, self._also = list(words), also or {}
        self._fragments = fragments_of(self._words)
        self._keys: dict[type[Model], list[int]] = {}

    def widened(self, words: Iterable[str]) -> "Sieve":
        wider = Sieve([*self._words, *words], self._also)
        return self if wider._fragments == self._fragments else wider

    def holding(self, rows: QuerySet[Any], fields: Sequence[str]) -> QuerySet[Any]:
        if "" in self._fragments or len(self._fragments) > MOST_FRAGMENTS:
            return rows
        holds = Q(pk__in=[])
        for field in fields:
            for fragment in self._fragments:
                holds |= Q(IContains(Cast(field, TextField()), fragment))
        return rows.filter(holds)

    def rows(self, model: type[Model], fields: Sequence[str]) -> Iterator[dict[str, Any]]:
        """Gives these fields of each row whose free text or report may hold a word."""
        if model not in self._keys:
            keys = self.holding(model._base_manager.all(), text_fields(model)).values_list("pk", flat=True)
            self._keys[model] = sorted({*keys, *self._also.get(model, ())})
        return _read(model, self._keys[model], fields)


def text_fields(model: type[Model]) -> list[str]:
    return [column.field for column in (*FREE_TEXT, *REPORTS, ANSWER) if column.model is model]


def filled_rows(column: Column) -> Iterator[tuple[int, Any]]:
    """Gives the key and the value of each row that has one."""
    filled = column.model._base_manager.filter(**{f"{column.field}__isnull": False}).order_by("pk")
    rows = _read(column.model, list(filled.values_list("pk", flat=True)), [column.field])
    return ((row["pk"], row[column.field]) for row in rows)


def store(column: Column, row: int, value: Any) -> None:
    column.model._base_manager.filter(pk=row).update(**{column.field: value})


def _read(model: type[Model], keys: list[int], fields: Sequence[str]) -> Iterator[dict[str, Any]]:
    """No cursor stays open, so the caller may write."""
    for batch in in_batches(keys):
        yield from list(model._base_manager.filter(pk__among=batch).order_by("pk").values("pk", *fields))
