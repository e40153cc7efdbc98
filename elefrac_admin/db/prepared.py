"""Queries whose SQL is built once, for those that run on every API call or every page.

Django takes ten times as long to build a small query as the database takes to answer it, and has no way to
keep one. So write the query as usual, in a function of plain values, and mark it:

    @prepared
    def _lobbies_called(match_id: str) -> QuerySet[Lobby]:
        return Lobby.objects.filter(external_id=match_id)

Calling it gives a list of the rows, fresh from the database. Its body runs only once, with a `Parameter`
for each argument. So it may use its arguments only in lookups, and must be given whatever else can change,
such as the time. `tests/shell/test_prepared.py` checks every such query against Django's own answer.
"""

import inspect
from collections.abc import Callable, Collection
from copy import copy
from datetime import datetime
from functools import wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, Func, IntegerField, QuerySet

from elefrac_admin.db.lookups import as_one_parameter

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")


class Parameter(Expression):
    """Stands for an argument while the SQL is built."""

    def __init__(self, name: str) -> None:
        super().__init__(output_field=Field())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any]]:
        return "%s", (self,)


class _Statement(NamedTuple):
    rows: QuerySet[Any]
    # It knows which field each column belongs to.
    compiler: Any
    sql: str
    parameters: tuple[Any, ...]

    @classmethod
    def of(cls, query: Callable[..., QuerySet[Any]]) -> "_Statement":
        rows = query(*map(Parameter, inspect.signature(query).parameters))
        compiler = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        return cls(rows, compiler, *compiler.as_sql())

    def run(self, arguments: dict[str, Any], database: Any) -> list[Any]:
        """Django runs it and makes the rows as usual, but is handed a compiler that has its SQL ready."""
        values = [
            _for_the_database(arguments[one.name], database) if isinstance(one, Parameter) else one
            for one in self.parameters
        ]
        compiler = copy(self.compiler)
        compiler.connection, compiler.as_sql = database, lambda: (self.sql, values)
        rows: Any = self.rows.all()
        rows.query.get_compiler = lambda *args, **kwargs: compiler
        return list(rows)


def prepared(query: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    signature = inspect.signature(query)
    by_vendor: dict[str, _Statement] = {}

    @wraps(query)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> list[Row]:
        database = connections[DEFAULT_DB_ALIAS]
        if database.vendor not in by_vendor:
            by_vendor[database.vendor] = _Statement.of(query)
        return by_vendor[database.vendor].run(signature.bind(*args, **kwargs).arguments, database)

    return run


def prepared_count(query: Callable[[], QuerySet[Any]]) -> Callable[[], int]:
    # With Django's own `Count`, the rows would be grouped.
    count = Func("pk", function="COUNT", output_field=IntegerField())
    counted = prepared(lambda: query().order_by().values_list(count, flat=True))
    return lambda: counted()[0]


def prepared_exists(query: Callable[[], QuerySet[Any]]) -> Callable[[], bool]:
    any_row = prepared(lambda: query().order_by().values_list("pk")[:1])
    return lambda: bool(any_row())


def _for_the_database(value: object, database: Any) -> Any:
    match value:
        case int() | str():
            return value
        case datetime():
            return database.ops.adapt_datetimefield_value(value)
        case Collection():
            return as_one_parameter(value, database)
    raise TypeError(f"A prepared query takes keys, text, times and lists for `__among`, but not {value!r}.")
