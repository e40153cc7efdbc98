"""A call that comes again with its `request_id` changes nothing, and gets the answer that it got before.

A refusal is not kept, since it changed nothing. An id that comes with another body is another call.
"""

import hashlib
import json
from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

from elefrac_admin.db.prepared import prepared
from matchmaking.models import AnsweredCall
from matchmaking.servers.guards import json_of, server_of
from matchmaking.servers.request_fields import Call
from ratings.ledger.generations import ratings_lock

Endpoint = Callable[..., Any]


def takes_its_own_locks(endpoint: Endpoint) -> Endpoint:
    """Marks a call that commits in steps. It must be safe to repeat even if its answer was never stored."""
    endpoint.takes_its_own_locks = True  # type: ignore[attr-defined]
    return endpoint


def answering_once(endpoint: Endpoint) -> Endpoint:
    lock = nullcontext if getattr(endpoint, "takes_its_own_locks", False) else ratings_lock

    @wraps(endpoint)
    def answer(request: HttpRequest, **arguments: Any) -> Any:
        digest = _digest_of(request, arguments.get("body"))
        if digest is None:
            return endpoint(request, **arguments)
        with lock():
            if not (kept := _answers_to(digest)):
                call = AnsweredCall(digest=digest, answer=endpoint(request, **arguments))
                # Without the lock, a twin of this call may have been answered meanwhile. Its answer stands.
                AnsweredCall.objects.bulk_create([call], ignore_conflicts=True)
                kept = _answers_to(digest)
            return kept[0]

    return answer


@prepared
def _answers_to(digest: str) -> QuerySet[AnsweredCall, Any]:
    return AnsweredCall.objects.filter(digest=digest).values_list("answer", flat=True)


def _digest_of(request: HttpRequest, body: Any) -> str | None:
    """Keys that share a name are one server's, as while one replaces the other."""
    if isinstance(body, Call) and body.request_id:
        asked = body.as_asked(json_of(request))
    elif isinstance(body, dict) and body.get("request_id") not in (None, ""):  # A result comes unchecked.
        asked = body
    else:
        return None
    call = [server_of(request).name, request.path, asked]
    return hashlib.sha256(json.dumps(call, sort_keys=True).encode()).hexdigest()
