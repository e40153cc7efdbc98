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
from matchmaking.models import ApiKey
from matchmaking.services.results.reading import NotAResult
from matchmaking.services.servers.api_keys import TooManyCalls, admit_call, authenticate

logger = logging.getLogger(__name__)

ERRORS_SHOWN = 10


class ServerKey(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> ApiKey | None:
        key = authenticate(token.strip())
        if not key:
            return None
        admit_call(key)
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
        request.json = json.loads(
            body_text(request), strict=False
        )  # Some servers leave control characters bare.
    return request.json


def body_text(request: HttpRequest) -> str:
    """A byte that is not UTF-8, or a zero, becomes a JSON escape, which any database can store."""
    text = request.body.decode("utf-8-sig", "surrogateescape")
    return text.encode("utf-8", "backslashreplace").decode().replace("\x00", r"\u0000")


def refusal(status: int, detail: str, **more: object) -> JsonResponse:
    return JsonResponse({"detail": detail, **more}, status=status)


def explain_errors(api: NinjaAPI) -> None:
    api.add_exception_handler(AuthenticationError, _unauthenticated)
    api.add_exception_handler(HttpError, _unreadable)
    api.add_exception_handler(ValidationError, _invalid)
    api.add_exception_handler(NotAResult, _not_a_result)
    api.add_exception_handler(TooManyCalls, _too_many)
    api.add_exception_handler(Refusal, _refused)
    api.add_exception_handler(OperationalError, _unavailable)


def _unauthenticated(request: HttpRequest, error: Any) -> JsonResponse:
    response = refusal(401, "The key is missing, wrong or revoked. Send it as `Authorization: Bearer KEY`.")
    response["WWW-Authenticate"] = "Bearer"
    return response


def _unreadable(request: HttpRequest, error: Any) -> JsonResponse:
    if error.status_code != 400:
        return refusal(error.status_code, str(error))
    return _field_errors([("body", f"it is not valid UTF-8 JSON ({error.__cause__})")])


def _invalid(request: HttpRequest, error: Any) -> JsonResponse:
    # A location begins with where Ninja looked, and the name of the endpoint's argument.
    return _field_errors(
        [
            (".".join(map(str, e["loc"][2:])) or "body", e["msg"].removeprefix("Value error, "))
            for e in error.errors
        ]
    )


def _not_a_result(request: HttpRequest, error: Any) -> JsonResponse:
    return _field_errors([error.remark])


def _field_errors(errors: list[tuple[str, str]]) -> JsonResponse:
    shown = errors[:ERRORS_SHOWN]
    detail = "; ".join(f"{field}: {message}" for field, message in shown)
    return refusal(422, detail, errors=[{"field": field, "message": message} for field, message in shown])


def _too_many(request: HttpRequest, error: Any) -> JsonResponse:
    response = refusal(429, str(error))
    response["Retry-After"] = str(error.seconds_to_wait)
    return response


def _refused(request: HttpRequest, error: Any) -> JsonResponse:
    return refusal({Forbidden: 403, Conflict: 409, NotFound: 404}.get(type(error), 422), str(error))


def _unavailable(request: HttpRequest, error: Any) -> JsonResponse:
    logger.error("The database is unavailable: %s", error)
    return come_back_later(refusal(503, "The database is busy or down. Send the same request again."), error)
