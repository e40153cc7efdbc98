from collections.abc import Iterator
from contextlib import contextmanager
from uuid import uuid4

from django.db import DEFAULT_DB_ALIAS, connections


@contextmanager
def as_default_database(alias: str) -> Iterator[str]:
    """Lets ordinary code work on another database, in this thread only. Gives an alias for the usual one."""
    usual, usual_alias = connections[DEFAULT_DB_ALIAS], f"usual-{uuid4()}"
    connections[usual_alias], connections[DEFAULT_DB_ALIAS] = usual, connections[alias]
    try:
        yield usual_alias
    finally:
        connections[DEFAULT_DB_ALIAS] = usual
        del connections[usual_alias]
