"""Labelled rows of counts and sums. The table of many matches is the sum of the tables of its parts."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from operator import add

Row = Sequence[float]
SumTable = Mapping[str, Row]


def total(rows: Iterable[Row]) -> list[float]:
    """Column by column. Empty, if there is no row."""
    return [sum(column) for column in zip(*rows, strict=True)]


def tabulate(entries: Iterable[tuple[str, Row]]) -> SumTable:
    sums: dict[str, Row] = {}
    for label, row in entries:
        sums[label] = list(map(add, sums[label], row)) if label in sums else row
    return sums


def add_up(tables: Iterable[SumTable]) -> SumTable:
    return tabulate(chain.from_iterable(table.items() for table in tables))
