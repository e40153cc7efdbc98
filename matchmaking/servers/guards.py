"""What stands before the endpoints: the key, its limits, and an answer for every kind of refusal."""

import json
import logging
from typing import Any

from django.conf import settings
from django.db import OperationalError
from django.http import HttpRequest, JsonResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.parser import Parser
from ninja.security import HttpBearer

from elefrac_admin.errors import Conflict, Forbidden, NotFound, Refusal
from elefrac_admin.web.body_limits import BODY_TOO_LARGE
from elefrac_admin.web.outages import come_back_later
from matchmaking.models import ApiKey, Power
from matchmaking.servers.api_keys import TooManyCalls, admit_call, authenticate
from matchmaking.servers.request_fields import NotAResult

logger = logging.getLogger(__name__)

ERRORS_SHOWN = 10


class ServerKey(HttpBearer):
    """Lets in a key that has any of these powers. Give one as `auth` to each router or call."""

    def __init__(self, *powers: Power) -> None:
        super().__init__()
        self.powers = powers

    def authenticate(self, request: HttpRequest, token: str) -> ApiKey | None:
        key = authenticate(token.strip())
        if not key:
            return None
        admit_call(key)
        if set(self.powers).isdisjoint(key.powers):
            needed = " or ".join(f"`{power}`" for power in self.powers)
            raise HttpError(403, f"This call needs a key with the power {needed}. Ask an admin for that.")
        # `serve` refuses such a body before it gets here, but another WSGI server does not.
        if int(request.headers.get("Content-Length") or 0) > settings.MAX_BODY_BYTES:
            raise HttpError(413, BODY_TOO_LARGE)
        return key


def server_of(request: Any) -> ApiKey:
    return request.auth


class Utf8Json(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return json_of(request)


def json_of(request: Any) -> Any:
    if not hasattr(request, "json"):
        # Some servers leave control characters bare.
        request.json = json.loads(body_text(request), strict=False)
    return request.json


def body_text(request: HttpRequest) -> str:
    """A byte that is not UTF-8, or a zero, becomes a JSON escape, which any database can store."""
    text = request.body.decode("utf-8-sig", "surrogateescape")
    return text.encode("utf-8", "backslashreplace").decode().replace("\x00", r"\u0000")


def refusal(status: int, detail: str, headers: dict[str, str] | None = None, **more: object) -> JsonResponse:
    return JsonResponse({"detail": detail, **more}, status=status, headers=headers)


def explain_errors(api: NinjaAPI) -> None:
    for kind in (HttpError, AuthenticationError, ValidationError, Refusal, OperationalError):
        api.add_exception_handler(kind, _answer_error)


def _answer_error(request: HttpRequest, error: Any) -> JsonResponse:
    match error:
        case AuthenticationError():
            detail = "The key is missing, wrong or revoked. Send it as `Authorization: Bearer KEY`."
            return refusal(401, detail, {"WWW-Authenticate": "Bearer"})
        case HttpError(status_code=400):
            return _field_errors([("body", f"it is not valid UTF-8 JSON ({error.__cause__})")])
        case HttpError():
            return refusal(error.status_code, str(error))
        case ValidationError():
            # A location begins with where Ninja looked, and the name of the endpoint's argument.
            fields = [".".join(map(str, found["loc"][2:])) or "body" for found in error.errors]
            messages = [found["msg"].removeprefix("Value error, ") for found in error.errors]
            return _field_errors(list(zip(fields, messages, strict=True)))
        case NotAResult():
            return _field_errors([error.remark])
        case TooManyCalls():
            return refusal(429, str(error), {"Retry-After": str(error.seconds_to_wait)})
        case OperationalError():
            logger.error("The database is unavailable: %s", error)
            detail = "The database is busy or down. Send the same request again."
            return come_back_later(refusal(503, detail), error)
    return refusal({Forbidden: 403, Conflict: 409, NotFound: 404}.get(type(error), 422), str(error))


def _field_errors(errors: list[tuple[str, str]]) -> JsonResponse:
    shown = errors[:ERRORS_SHOWN]
    detail = "; ".join(f"{field}: {message}" for field, message in shown)
    return refusal(422, detail, errors=[{"field": field, "message": message} for field, message in shown])
