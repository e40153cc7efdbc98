"""Runs a loop over arrays either as plain Python or compiled by numba, with the same results.

Loading numba takes a second, so short work runs plainly. A loop, and every function that it calls, must
keep to what numba knows: numbers, tuples, slices, and the fields of records. It may not allocate.
"""

import hashlib
import inspect
from collections.abc import Callable, Sequence
from dataclasses import make_dataclass
from functools import cache, cached_property
from itertools import starmap
from operator import attrgetter
from types import ModuleType
from typing import Any

import numpy as np

from ratings.core.ledger import Array

# Plain Python gets through this many matches in about the time that numba takes to load.
WORTH_COMPILING = 5000
# No loop allocates or divides by zero, and the checks for both would double the time.
_LEAN: dict[str, Any] = {"error_model": "numpy", "_nrt": False}


def is_worth_compiling(matches: int) -> bool:
    return matches >= WORTH_COMPILING


def rows_of(records: Array) -> list[Any]:
    """Gives each record as an object, whose fields plain Python reads many times faster."""
    return list(starmap(_row_class(records.dtype), records.tolist()))


class Loop:
    """`function` takes a tuple of what it reads and a tuple of what it writes. It may call into `modules`."""

    def __init__(self, function: Callable[..., None], modules: Sequence[ModuleType], name: str) -> None:
        self._function, self._modules, self._name = function, modules, name

    def run(self, reads: tuple[Any, ...], writes: tuple[Array, ...], *, compiled: bool) -> None:
        if compiled:
            self._compiled(reads, writes)
            return
        written = tuple(map(_as_list, writes))
        self._function(tuple(_as_list(v) if isinstance(v, np.ndarray) else v for v in reads), written)
        for array, rows in zip(writes, written, strict=True):
            array[:] = list(map(attrgetter(*array.dtype.names), rows)) if array.dtype.names else rows

    @cached_property
    def _compiled(self) -> Callable[..., None]:
        import numba
        from numba.extending import register_jitable

        for module in self._modules:
            _offer_to_numba(module)
        function = register_jitable(**_LEAN)(self._function)
        # numba's cache notices a change to a closure, but not to the functions that it calls.
        version = hashlib.sha256("".join(map(inspect.getsource, self._modules)).encode()).hexdigest()

        def run(reads: tuple[Any, ...], writes: tuple[Array, ...]) -> None:
            version  # noqa: B018
            function(reads, writes)

        run.__qualname__ = self._name  # It names the cache's files.
        try:
            return numba.njit(run, cache=True, **_LEAN)
        except RuntimeError:
            # numba can write neither beside this file nor in the user's home, so each process compiles anew.
            return numba.njit(run, **_LEAN)


def _as_list(array: Array) -> list[Any]:
    return rows_of(array) if array.dtype.names else array.tolist()


@cache
def _row_class(dtype: np.dtype[Any]) -> type:
    return make_dataclass("Row", dtype.names or (), slots=True)


@cache
def _offer_to_numba(module: ModuleType) -> None:
    from numba.extending import register_jitable

    for _, function in inspect.getmembers(module, inspect.isfunction):
        if function.__module__ == module.__name__:
            register_jitable(forceinline=True, **_LEAN)(function)
