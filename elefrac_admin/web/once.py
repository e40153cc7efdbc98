"""Every form acts once. A double click or a reload gets the first answer again.

`{% form_tokens %}` gives each rendered form a random token. The same token with the same values is a repeat.

A double click drops the first answer, and with it any new login cookie. So this middleware stands outside
those for sessions and CSRF, and keeps the cookies too. An answer can also hold an API key or recovery codes,
so it is sealed with a key that only the repeated request can make, and is forgotten after a few minutes.
"""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from elefrac_admin.clock import is_recent
from elefrac_admin.models import SentForm
from elefrac_admin.sealing import seal, unseal
from elefrac_admin.sent_forms import ANSWER_KEPT_FOR

TOKEN_FIELD = "once"
# How long a repeat waits for the first to be answered.
PATIENCE_SECONDS = 30


def once_middleware(get_response: Callable[[HttpRequest], Any]) -> Callable[[HttpRequest], Any]:
    def act_once(request: HttpRequest) -> Any:
        # A game server has no such cookie, and its body is not a form.
        is_from_a_page = request.method == "POST" and settings.CSRF_COOKIE_NAME in request.COOKIES
        if not (is_from_a_page and request.POST.get(TOKEN_FIELD)):
            return get_response(request)

        files = [(field, file.name, file.size) for field, sent in request.FILES.lists() for file in sent]
        secret = json.dumps([request.get_full_path(), sorted(request.POST.lists()), files]).encode()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            sent, is_first = SentForm.objects.get_or_create(digest=hashlib.sha256(secret).hexdigest())
            if is_first:
                response = get_response(request)
                _remember(sent, secret, request, response)
                return response
            is_kept = is_recent(sent.at, ANSWER_KEPT_FOR)
            if sent.answer and is_kept:
                return _response_from(unseal(bytes(sent.answer), secret))
            if sent.answer is not None or not is_kept or time.monotonic() > deadline:
                return HttpResponse(render_to_string("sent_already.html"), status=409)
            time.sleep(0.05)

    return act_once


def _remember(sent: SentForm, secret: bytes, request: HttpRequest, response: Any) -> None:
    """A form that was turned away, or that failed, may be sent again."""
    with suppress(Error):  # it has acted, so its answer must go out even if the database is busy now
        user = getattr(request, "user", None)
        was_let_in = user and user.is_authenticated and response.status_code < 400
        if not was_let_in or response.streaming:
            sent.delete()
            return
        answer = {
            "status": response.status_code,
            "headers": dict(response.headers),
            "cookies": [cookie.OutputString() for cookie in response.cookies.values()],
            "content": response.content.decode(),
        }
        sealed = seal(json.dumps(answer).encode(), secret)
        SentForm.objects.filter(pk=sent.pk).update(user=user, answer=sealed)


def _response_from(stored: bytes) -> HttpResponse:
    answer = json.loads(stored)
    response = HttpResponse(answer["content"], status=answer["status"], headers=answer["headers"])
    for cookie in answer["cookies"]:
        response.cookies.load(cookie)
    return response
