"""Queries that stay within SQLite's limits: 32,766 parameters, and a chain of 1,000 conditions."""

import json
from typing import Any, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Field, ForeignObject, Lookup, Model, QuerySet

Row = TypeVar("Row", bound=Model)


@ForeignObject.register_lookup
@Field.register_lookup
class Among(Lookup):
    """`__in` for a list of whole numbers or of text that can be long. It goes as one parameter."""

    lookup_name = "among"
    prepare_rhs = False

    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        if not self.rhs:
            raise EmptyResultSet
        column, parameters = self.process_lhs(compiler, connection)
        # PostgreSQL hashes the list only if it has the column's type. Otherwise it reads it for every row.
        cast = "::bigint[]" if isinstance(self.rhs[0], int) else ""
        return f"{column} = ANY(%s{cast})", [*parameters, self.rhs]

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        if not self.rhs:
            raise EmptyResultSet
        column, parameters = self.process_lhs(compiler, connection)
        return f"{column} IN (SELECT value FROM json_each(%s))", [*parameters, json.dumps(self.rhs)]

    def get_prep_lookup(self) -> list[Any]:
        return list(self.rhs)


def with_related(rows: QuerySet[Row], *foreign_keys: str) -> QuerySet[Row]:
    """Use it instead of prefetching a foreign key, which on SQLite becomes `id = 1 OR id = 2 OR …`.

    SQLite joins by key. PostgreSQL may read the whole other table for a join, so there it is a prefetch.
    """
    if connection.vendor == "sqlite":
        return rows.select_related(*foreign_keys)
    return rows.prefetch_related(*foreign_keys)
