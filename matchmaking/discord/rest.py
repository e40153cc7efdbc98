"""Discord's REST API, and what its refusals mean."""

from http import HTTPStatus
from typing import Any

from django.conf import settings

from elefrac_admin import VERSION
from matchmaking.outbox.calling import TIMEOUT_SECONDS, Answer, call

# The codes in Discord's errors.
UNKNOWN_CHANNEL, MISSING_ACCESS, MISSING_PERMISSIONS = 10003, 50001, 50013
TOO_MANY_OLD_EDITS, INBOXES_OPENED_TOO_FAST, INBOX_CLOSED = 30046, 40003, 50007
BAD_TOKEN = "Discord does not accept the bot's token"
_CAUSES = {
    UNKNOWN_CHANNEL: "there is no channel with this id",
    MISSING_ACCESS: "the bot lacks the permission View Channel there, or is not in that server",
    MISSING_PERMISSIONS: "the bot lacks the permission Send Messages there",
}


def ask(
    method: str, path: str, body: Any = None, *, site_url: str, timeout: float = TIMEOUT_SECONDS
) -> Answer:
    headers = {
        "Authorization": f"Bot {settings.DISCORD_TOKEN}",
        "User-Agent": f"DiscordBot ({site_url}, {VERSION})",
    }
    return call(method, settings.DISCORD_API + path, body, headers, timeout)


def field_of(answer: Answer, name: str) -> Any:
    return answer.body.get(name) if isinstance(answer.body, dict) else None


def cause_of(answer: Answer) -> str:
    if answer.status == HTTPStatus.UNAUTHORIZED:
        return BAD_TOKEN
    code = field_of(answer, "code")
    if code in _CAUSES:
        return _CAUSES[code]
    if answer.status == HTTPStatus.FORBIDDEN:
        return "the bot lacks the permission View Channel or Send Messages there"
    return f"Discord answered {answer.status}" + (f", with the code {code}" if isinstance(code, int) else "")


def is_about_the_message(answer: Answer) -> bool:
    """Says whether an edit was refused for good, as that of a deleted message or of another bot's is."""
    code = field_of(answer, "code")
    is_refused = answer.status in (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)
    return is_refused and isinstance(code, int) and code not in (0, TOO_MANY_OLD_EDITS, *_CAUSES)


def pause_asked(answer: Answer) -> float:
    """Discord asks for a pause when it refuses a request as one too many, and when the next one would be."""
    if answer.status == HTTPStatus.TOO_MANY_REQUESTS:
        in_body = field_of(answer, "retry_after")
        return max(answer.seconds_in("Retry-After"), in_body if isinstance(in_body, int | float) else 1)
    is_spent = answer.headers.get("X-RateLimit-Remaining") == "0"
    return answer.seconds_in("X-RateLimit-Reset-After") if is_spent else 0


def is_id(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) <= 20
