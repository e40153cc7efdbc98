"""Keeps a name from turning the words after it around, on every page.

Names reach a page inside sentences, messages, titles and charts, so no tag could be put around them all.
Instead, the finished page loses the invisible characters that set a direction. Our own text has none.
"""

import re
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponseBase

Handler = Callable[[HttpRequest], HttpResponseBase]

# The right-to-left marks, and the embeddings, overrides and isolates with their ends.
_CONTROLS = "\u061c\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_REMOVALS = dict.fromkeys(map(ord, _CONTROLS))
# As JSON spells them, in a chart's data.
_ESCAPED = [ascii(control)[1:-1] for control in _CONTROLS]
_ANY_ESCAPED = re.compile("|".join(map(re.escape, _ESCAPED)))
_SPECIAL_PART = re.compile(
    r'( value="[^"]*"|<textarea\b.*?</textarea>|<script type="application/json">.*?</script>)', re.DOTALL
)


def text_direction_middleware(get_response: Handler) -> Handler:
    def keep_the_direction(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if isinstance(response, HttpResponse) and response.get("Content-Type", "").startswith("text/html"):
            page = response.content.decode()
            if any(control in page for control in _CONTROLS) or _ANY_ESCAPED.search(page):
                response.content = "".join(map(_cleaned, _SPECIAL_PART.split(page)))
        return response

    return keep_the_direction


def _cleaned(part: str) -> str:
    if not _SPECIAL_PART.fullmatch(part):
        return part.translate(_REMOVALS)
    if part.startswith("<script"):
        return re.sub(r"\\(u[0-9a-f]{4}|.)", lambda escape: "" if escape[0] in _ESCAPED else escape[0], part)
    # A form must send an id back exactly. What a field holds cannot turn anything outside it.
    return part
