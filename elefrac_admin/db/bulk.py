"""Many rows at once, without the cost of a model instance for each."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar

from django.db import connection, models
from more_itertools import chunked

# Comfortably under SQLite's limit on a query's parameters.
KEYS_PER_QUERY = 5000
ROWS_PER_DELETE = 20_000

Key = TypeVar("Key")


def in_batches(keys: Iterable[Key]) -> Iterator[list[Key]]:
    """Lists that are short enough for an `__in` lookup."""
    return chunked(keys, KEYS_PER_QUERY)


def insert_rows(
    model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]], into: Any = connection
) -> None:
    """Field defaults are not applied, so name every field that cannot be null."""
    if not (prepared := _prepared(model, names, rows, into)):
        return
    target = f"{_table(model)} ({', '.join(_columns(model, names))})"
    with into.cursor() as cursor:
        if into.vendor == "postgresql":
            with into.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in prepared:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(names))})", prepared)


def update_rows(model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Each row holds the values for `names`, then the primary key."""
    assignments = ", ".join(f"{column} = %s" for column in _columns(model, names))
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {_table(model)} SET {assignments} WHERE id = %s", _prepared(model, names, rows)
        )


def delete_gradually(rows: models.QuerySet[Any]) -> None:
    """Deletes in short transactions, so that SQLite's other writers get their turn."""
    while rows.model._default_manager.filter(pk__in=rows.values("pk")[:ROWS_PER_DELETE]).delete()[0]:
        pass


def _table(model: type[models.Model]) -> str:
    return connection.ops.quote_name(model._meta.db_table)


def _columns(model: type[models.Model], names: Sequence[str]) -> list[str]:
    columns = {field.name: str(field.column) for field in model._meta.fields}
    return [connection.ops.quote_name(columns[name]) for name in names]


def _prepared(
    model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]], database: Any = connection
) -> list[list[Any]]:
    by_type: dict[str, Callable[[Any], Any]] = {
        "DateTimeField": cache(database.ops.adapt_datetimefield_value),
        "DateField": database.ops.adapt_datefield_value,
        "JSONField": json.dumps,
        "UUIDField": attrgetter("hex"),
    }
    types = [model._meta.get_field(name).get_internal_type() for name in names]
    adapters = [(position, by_type[kind]) for position, kind in enumerate(types) if kind in by_type]
    prepared = [list(row) for row in rows]
    for position, adapt in adapters:
        for row in prepared:
            if row[position] is not None:
                row[position] = adapt(row[position])
    return prepared
