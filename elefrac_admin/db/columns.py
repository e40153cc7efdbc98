"""Reads whole columns as arrays. The database packs each one, so that no object is made for a number."""

import json
from typing import Any

import numpy as np
from django.db import models
from numpy.typing import NDArray

# No float is this number, and neither is any key or count.
_NULL = -(2**63) + 1


class _Column(models.Aggregate):
    """Gathers every value of a field: text as JSON, and numbers as bytes or a list of digits."""

    output_field = models.BinaryField()
    empty_result_set_value: Any = np.zeros(0)

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        if self._holds(models.CharField):
            return self.as_sql(
                compiler, connection, template="array_to_json(array_agg(%(expressions)s))::text"
            )
        cast = "::int::float8" if self._holds(models.BooleanField) else "::float8"
        template = f"string_agg(float8send(coalesce(%(expressions)s{cast}, 'NaN')), '')"
        return self.as_sql(compiler, connection, template=template)

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        value = "%(expressions)s"
        if self._holds(models.CharField):
            return self.as_sql(compiler, connection, function="json_group_array")
        if self._holds(models.FloatField):
            # Left to itself SQLite rounds to 15 digits. Whole numbers are far quicker to write as such.
            whole, exact = f"CAST({value} AS INTEGER)", f"printf('%%%%!.20e', {value})"
            value = f"CASE WHEN {value} = {whole} THEN {whole} WHEN {value} IS NOT NULL THEN {exact} END"
        return self.as_sql(compiler, connection, template=f"group_concat(coalesce({value}, 'nan'))")

    def convert_value(self, packed: Any, expression: Any, connection: Any) -> NDArray[Any]:
        if packed is None:
            return np.zeros(0)
        if self._holds(models.CharField):
            return np.array(json.loads(packed), object)
        if connection.vendor == "postgresql":
            return np.frombuffer(packed, ">f8").astype(float)
        return _numbers_in(packed)

    def _holds(self, kind: type) -> bool:
        return isinstance(self.get_source_fields()[0], kind)


def _numbers_in(listed: str) -> NDArray[Any]:
    if "." in listed or "Inf" in listed:
        return np.loadtxt([listed], delimiter=",", ndmin=1)
    # Most columns hold only whole numbers, which are read ten times as fast.
    whole = np.fromstring(listed.replace("nan", str(_NULL)), np.int64, sep=",")
    return np.where(whole == _NULL, np.nan, whole)


def read_columns(rows: models.QuerySet[Any], *names: str) -> list[NDArray[Any]]:
    """Numbers and booleans come as floats, with NaN for null. The columns share an order, which is any."""
    return list(rows.aggregate(**{f"every_{name}": _Column(name) for name in names}).values())
