"""Queries that stay within SQLite's limits: 32,766 parameters, and a chain of 1,000 conditions."""

import json
from collections.abc import Iterable
from typing import Any, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Field, ForeignObject, IntegerField, Lookup, Model, QuerySet

Row = TypeVar("Row", bound=Model)


@ForeignObject.register_lookup
@Field.register_lookup
class Among(Lookup):
    """`__in` for a long list of whole numbers or of text, such as ISO dates. It goes as one parameter."""

    lookup_name = "among"
    prepare_rhs = False

    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        column, parameters = self._column_and_parameters(compiler, connection)
        # PostgreSQL hashes the list only if it has the column's type. Otherwise it reads it for every row.
        field = self.lhs.output_field
        cast = "::bigint[]" if isinstance(field, IntegerField | ForeignObject) else ""
        return f"{column} = ANY(%s{cast})", parameters

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        column, parameters = self._column_and_parameters(compiler, connection)
        return f"{column} IN (SELECT value FROM json_each(%s))", parameters

    def get_prep_lookup(self) -> Any:
        return list(self.rhs) if self.rhs_is_direct_value() else self.rhs

    def _column_and_parameters(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        column, parameters = self.process_lhs(compiler, connection)
        if not self.rhs_is_direct_value():  # A prepared query is given its list later.
            return column, [*parameters, self.rhs]
        if not self.rhs:
            raise EmptyResultSet
        return column, [*parameters, as_one_parameter(self.rhs, connection)]


def as_one_parameter(values: Iterable[int | str], database: Any) -> Any:
    return json.dumps(list(values)) if database.vendor == "sqlite" else list(values)


def with_related(rows: QuerySet[Row], *foreign_keys: str) -> QuerySet[Row]:
    """Use it instead of prefetching a foreign key, which on SQLite becomes `id = 1 OR id = 2 OR …`.

    SQLite joins by key. PostgreSQL may read the whole other table for a join, so there it is a prefetch.
    """
    if connection.vendor == "sqlite":
        return rows.select_related(*foreign_keys)
    return rows.prefetch_related(*foreign_keys)
