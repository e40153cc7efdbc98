"""The API, made of every feature's calls, and its addresses."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.urls import re_path
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI, Swagger

from elefrac_admin.features import modules_called
from matchmaking.servers.guards import ServerKey, Utf8Json, explain_errors, refusal
from matchmaking.servers.ignored_fields import listing_ignored_fields
from matchmaking.servers.repeats import answering_once

app_name = "api"
FOR_STAFF = {"openapi-json", "openapi-view"}

api = NinjaAPI(
    title="Game servers and bots",
    version="1",
    description=(
        "Run a night of games: lobbies, results, pickups and complaints. Every call is safe to send again."
    ),
    urls_namespace="api",
    # So a call that names no power is open to nobody.
    auth=ServerKey(),
    parser=Utf8Json(),
    # Swagger's validator is another host.
    docs=Swagger(settings={"validatorUrl": None, "defaultModelsExpandDepth": 0}),
)
explain_errors(api)
api.add_decorator(answering_once)
api.add_decorator(listing_ignored_fields)
for calls in modules_called("api"):
    api.add_router("", calls.router)


@csrf_exempt
@login_not_required
def no_such_call(request: HttpRequest) -> JsonResponse:
    return refusal(404, "There is no such call. Paths have no slash at the end.")


ninja_patterns: list[Any] = api.urls[0]
# A path that ends in an id comes last, or it would take a call's last word for a part of that id.
ninja_patterns.sort(key=lambda pattern: str(pattern.pattern).endswith(">"))
urlpatterns = [*ninja_patterns, re_path(r"^.+$", no_such_call)]

# The calls ask for a key instead of a login. The pages that describe them stay staff-only.
for pattern in ninja_patterns:
    if pattern.name not in FOR_STAFF:
        login_not_required(pattern.callback)
