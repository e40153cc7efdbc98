"""Many rows at once, without the cost of a model instance for each."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any, TypeVar

from django.db import connection, models
from django.db.models import Max, Min
from more_itertools import chunked, spy

ROWS_PER_STEP = 5000
ROWS_PER_DELETE = 20_000
# Longer than a writer that waits for SQLite leaves between two tries.
PAUSE_SECONDS = 0.015

Key = TypeVar("Key")

# Left to find out by itself that these need no adapting, Python takes a fifth of a long insert's time.
sqlite3.register_adapter(bool, int)
sqlite3.register_adapter(type(None), lambda nothing: nothing)


def in_batches(keys: Iterable[Key]) -> Iterator[list[Key]]:
    """Splits long work into steps that need little memory, and hold a lock only briefly."""
    return chunked(keys, ROWS_PER_STEP)


def insert_rows(
    model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]], into: Any = connection
) -> None:
    """Field defaults are not applied, so name every field that cannot be null.

    Rows are sent as they are made, so making them must not use this connection.
    """
    any_row, rows = spy(rows)
    if not any_row:
        return
    target = f"{_table(model)} ({', '.join(_columns(model, names))})"
    with into.cursor() as cursor:
        if into.vendor == "postgresql":
            with into.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN (FORMAT BINARY)") as copy:
                copy.set_types(
                    [str(field.db_type(into)).partition("(")[0] for field in _fields(model, names)]
                )
                for row in rows:
                    copy.write_row(row)
        else:
            insert = f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(names))})"
            cursor.executemany(insert, _adapted(model, names, rows, into))


def update_rows(model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Each row holds the values for `names`, then the primary key."""
    adapted = list(_adapted(model, names, rows, connection))
    if not adapted:
        return
    table, columns = _table(model), _columns(model, names)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            types = [*(field.db_type(connection) for field in _fields(model, names)), "bigint"]
            new = f"unnest({', '.join(f'%s::{kind}[]' for kind in types)}) AS new ({', '.join(columns)}, id)"
            assignments = ", ".join(f"{column} = new.{column}" for column in columns)
            update = f"UPDATE {table} SET {assignments} FROM {new} WHERE {table}.id = new.id"
            cursor.execute(update, list(map(list, zip(*adapted, strict=True))))
        else:
            assignments = ", ".join(f"{column} = %s" for column in columns)
            cursor.executemany(f"UPDATE {table} SET {assignments} WHERE id = %s", adapted)


def delete_gradually(rows: models.QuerySet[Any]) -> None:
    """Deletes in short transactions, so that SQLite's other writers get their turn."""
    keys = rows.aggregate(low=Min("pk", default=1), high=Max("pk", default=0))
    for low in range(keys["low"], keys["high"] + 1, ROWS_PER_DELETE):
        rows.filter(pk__range=(low, low + ROWS_PER_DELETE - 1)).delete()
        let_others_write()


def delete_unreferenced(rows: models.QuerySet[Any]) -> None:
    """Deletes without Django's search of every other table for rows that refer to these."""
    keys, parameters = rows.values("pk").query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {_table(rows.model)} WHERE id IN ({keys})", parameters)


def let_others_write() -> None:
    """Call it between two transactions. SQLite has no queue, so a writer that never pauses keeps the lock."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(PAUSE_SECONDS)


def refresh_statistics(*grown: type[models.Model]) -> None:
    """Tells PostgreSQL's planner of a bulk write, which it would not notice for a minute or more."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {', '.join(map(_table, grown))}")


def _table(model: type[models.Model]) -> str:
    return connection.ops.quote_name(model._meta.db_table)


def _fields(model: type[models.Model], names: Sequence[str]) -> list[Any]:
    return list(map(model._meta.get_field, names))


def _columns(model: type[models.Model], names: Sequence[str]) -> list[str]:
    return [connection.ops.quote_name(field.column) for field in _fields(model, names)]


def _adapted(
    model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]], database: Any
) -> Iterable[Sequence[Any]]:
    """Converts values as Django would, but a column at a time."""
    by_type: dict[str, Callable[[Any], Any]] = {"JSONField": json.dumps}
    if database.vendor == "sqlite":
        by_type |= {"DateTimeField": _sqlite_time, "DateField": str, "UUIDField": attrgetter("hex")}
    adapters = [by_type.get(field.get_internal_type()) for field in _fields(model, names)]
    if not any(adapters):
        return rows
    columns: list[Sequence[Any]] = list(zip(*rows, strict=True))
    for position, adapt in enumerate(adapters):
        if adapt and columns:
            columns[position] = [None if value is None else adapt(value) for value in columns[position]]
    return zip(*columns, strict=True)


def _sqlite_time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(" ").removesuffix("+00:00")
