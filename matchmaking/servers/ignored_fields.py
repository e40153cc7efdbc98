"""Lists the fields of a request that mean nothing here, so that a misspelling shows."""

from collections.abc import Callable, Iterator
from functools import cache, wraps
from typing import Any, get_args

from django.http import HttpRequest
from more_itertools import take, unique_everseen
from pydantic import BaseModel

from elefrac_admin.names import storable
from matchmaking.servers.guards import json_of

MOST_LISTED = 20


def listing_ignored_fields(endpoint: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(endpoint)
    def answer(request: HttpRequest, **arguments: Any) -> Any:
        answered, body = endpoint(request, **arguments), arguments.get("body")
        if isinstance(body, BaseModel) and request.body:
            return answered | {"ignored": unknown_fields(type(body), json_of(request))}
        return answered

    return answer


def unknown_fields(model: type[BaseModel], sent: Any) -> list[str]:
    """A field that is in many entries of a list is given once, by the path to its first."""
    first_of_each = unique_everseen(_unknown(model, sent), key=lambda path: path[::2])
    return [storable(".".join(path)) for path in take(MOST_LISTED, first_of_each)]


def _unknown(model: type[BaseModel], sent: Any) -> Iterator[tuple[str, ...]]:
    if not isinstance(sent, dict):
        return
    fields = _fields_of(model)
    for name, value in sent.items():
        entry_model = fields.get(name)
        if name not in fields:
            yield (name,)
        elif entry_model and isinstance(value, list):
            for position, entry in enumerate(value):
                yield from ((name, str(position), *path) for path in _unknown(entry_model, entry))


@cache
def _fields_of(model: type[BaseModel]) -> dict[str, type[BaseModel] | None]:
    """Gives, for each field that is a list of objects, their model."""
    return {
        field.alias or name: next((a for a in get_args(field.annotation) if hasattr(a, "model_fields")), None)
        for name, field in model.model_fields.items()
    }
