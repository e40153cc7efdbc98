"""Lookups by a list of keys that work however long the list is."""

import json
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db.models import Field, ForeignObject, Lookup
from django.db.models.fields.tuple_lookups import TupleIn
from django.db.models.lookups import In

# SQLite takes 32,766 parameters in a query, which may hold several lists.
MOST_PARAMETERS = 5000


@ForeignObject.register_lookup
@Field.register_lookup
class Among(Lookup):
    """`__in` for many plain keys or ids. They go as one parameter, which is quicker."""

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
        return _in_json(self, self.rhs, compiler, connection)

    def get_prep_lookup(self) -> list[Any]:
        return list(self.rhs)


def _in_json(lookup: Any, values: Any, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
    column, parameters = lookup.process_lhs(compiler, connection)
    return f"{column} IN (SELECT value FROM json_each(%s))", [*parameters, json.dumps(values)]


def _in_on_sqlite(lookup: Any, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
    """A long list of plain values goes as one parameter."""
    if lookup.rhs_is_direct_value() and len(lookup.rhs) > MOST_PARAMETERS:
        placeholders, values = lookup.process_rhs(compiler, connection)
        is_plain = placeholders == f"({', '.join(['%s'] * len(values))})"
        if is_plain and all(isinstance(value, int | str) for value in values):
            return _in_json(lookup, values, compiler, connection)
    return lookup.as_sql(compiler, connection)


def _tuple_in_on_sqlite(lookup: Any, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
    """Django prefetches a foreign key as `id = 1 OR id = 2 OR …`, and SQLite refuses a chain of 1,000."""
    if lookup.rhs_is_direct_value() and len(columns := list(lookup.lhs)) == 1:
        return compiler.compile(In(columns[0], [value for (value,) in lookup.rhs]))
    return lookup.as_sql(compiler, connection)


# Django's compiler prefers a method that is named after the database.
In.as_sqlite = _in_on_sqlite  # type: ignore[attr-defined]
TupleIn.as_sqlite = _tuple_in_on_sqlite  # type: ignore[attr-defined]
