"""Reads something once for each request, however many rows and templates ask for it."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from asgiref.local import Local
from django.core.signals import request_finished, request_started
from django.dispatch import receiver

Value = TypeVar("Value")

_request = Local()


def once_a_request(read: Callable[[], Value]) -> Callable[[], Value]:
    """Outside a request, it reads afresh every time."""

    @wraps(read)
    def cached() -> Value:
        known = getattr(_request, "known", None)
        if known is None:
            return read()
        if read not in known:
            known[read] = read()
        return known[read]

    return cached


@receiver(request_started)
def _begin(**kwargs: Any) -> None:
    _request.known = {}


@receiver(request_finished)
def _end(**kwargs: Any) -> None:
    _request.known = None
