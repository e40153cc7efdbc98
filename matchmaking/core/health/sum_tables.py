"""Labelled rows of counts and sums. The table of many matches is the sum of the tables of its parts."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import add
from typing import Any

import numpy as np

from ratings.core.ledger import Array

Row = Sequence[float]
SumTable = Mapping[str, Row]


def total(rows: Iterable[Row]) -> list[float]:
    """Adds the rows column by column. Empty, if there is no row."""
    return [sum(column) for column in zip(*rows, strict=True)]


def add_up(tables: Iterable[SumTable]) -> SumTable:
    sums: dict[str, Row] = {}
    for table in tables:
        for label, row in table.items():
            sums[label] = list(map(add, sums[label], row)) if label in sums else row
    return sums


def tabulate(cell: Array, label: Array, names: Sequence[str], *columns: Array) -> dict[int, SumTable]:
    """Makes a table for each cell, from entries with a cell, a place in `names` and some columns."""
    keys, key = np.unique(cell * len(names) + label, return_inverse=True)
    sums = [np.bincount(key, column, len(keys)) for column in columns]
    typed = [s if column.dtype == float else s.astype(int) for s, column in zip(sums, columns, strict=True)]
    tables: dict[int, Any] = defaultdict(dict)
    for number, *row in zip(keys.tolist(), *(column.tolist() for column in typed), strict=True):
        tables[number // len(names)][names[number % len(names)]] = row
    return tables
