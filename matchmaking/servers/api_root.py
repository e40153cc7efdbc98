from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.urls import re_path
from django.views.decorators.csrf import csrf_exempt

from matchmaking.api.endpoints import api
from matchmaking.api.guards import refusal

app_name = "api"
FOR_STAFF = {"openapi-json", "openapi-view"}


@csrf_exempt
@login_not_required
def no_such_call(request: HttpRequest) -> JsonResponse:
    return refusal(404, "There is no such call. Paths have no slash at the end.")


ninja_patterns: list[Any] = api.urls[0]
urlpatterns = [*ninja_patterns, re_path(r"^.+$", no_such_call)]

# The calls ask for a key instead of a login. The pages that describe them stay staff-only.
for pattern in ninja_patterns:
    if pattern.name not in FOR_STAFF:
        login_not_required(pattern.callback)
