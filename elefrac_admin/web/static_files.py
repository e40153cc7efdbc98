"""Serves styles and scripts compressed, under names that change with them, so a browser keeps them a year.

Django's own way needs `collectstatic`, and a folder that it can write to. Here each file is prepared in
memory when it is first asked for. So there is no step to forget, and processes have nothing to share.
"""

import gzip
import hashlib
import re
from collections.abc import Callable
from functools import cache, cached_property
from io import BytesIO
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotAllowed

from elefrac_admin.web.plotly_script import plotly_script

HASH_LENGTH = 12
FOR_A_YEAR = f"public, max-age={365 * 24 * 60 * 60}, immutable"
# Not `mimetypes`, which on Windows asks the registry, and can be told that a script is plain text.
CONTENT_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}
_HASH = re.compile(rf"\.[0-9a-f]{{{HASH_LENGTH}}}(?=\.\w+$)")
_ACCEPTS_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))")


class StaticFile:
    def __init__(self, name: str, content: bytes) -> None:
        stem, _, ending = name.rpartition(".")
        self.hashed_name = f"{stem}.{hashlib.sha256(content).hexdigest()[:HASH_LENGTH]}.{ending}"
        self.content_type = CONTENT_TYPES.get(f".{ending}", "application/octet-stream")
        self.content = content

    @cached_property
    def compressed(self) -> bytes:
        return gzip.compress(self.content, mtime=0)


@cache
def _readers() -> dict[str, Callable[[], bytes]]:
    """Only these names are served, so no address is ever turned into a path."""
    readers: dict[str, Callable[[], bytes]] = {"plotly.min.js": plotly_script}
    for finder in finders.get_finders():
        for name, storage in finder.list([]):
            readers.setdefault(Path(name).as_posix(), Path(storage.path(name)).read_bytes)
    return readers


@cache
def _as_first_read(name: str) -> StaticFile:
    return StaticFile(name, _readers()[name]())


def static_file(name: str) -> StaticFile:
    """While debugging, an edit shows at the next reload."""
    return StaticFile(name, _readers()[name]()) if settings.DEBUG else _as_first_read(name)


class HashedNames(StaticFilesStorage):
    """The `static` tag asks this for a file's address."""

    def url(self, name: str | None) -> str:
        return super().url(name and static_file(name).hashed_name)


def static_files_middleware(
    get_response: Callable[[HttpRequest], HttpResponseBase],
) -> Callable[[HttpRequest], HttpResponseBase]:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.path_info.startswith(settings.STATIC_URL):
            asked = request.path_info.removeprefix(settings.STATIC_URL)
            if (name := _HASH.sub("", asked)) in _readers():
                return _answer(request, static_file(name), asked)
        return get_response(request)

    return middleware


def _answer(request: HttpRequest, file: StaticFile, asked: str) -> HttpResponseBase:
    if request.method not in ("GET", "HEAD"):
        return HttpResponseNotAllowed(["GET", "HEAD"])
    # During an upgrade, a page may name another version's file. It gets this one, which must not be kept.
    headers = {
        "Cache-Control": FOR_A_YEAR if asked == file.hashed_name else "no-cache",
        "Vary": "Accept-Encoding",
    }
    body = file.content
    if _ACCEPTS_GZIP.search(request.headers.get("Accept-Encoding", "")):
        body, headers["Content-Encoding"] = file.compressed, "gzip"
    if request.method == "HEAD":
        return HttpResponse(content_type=file.content_type, headers=headers | {"Content-Length": len(body)})
    # The server sends a file without holding a thread, however slow the phone.
    return FileResponse(BytesIO(body), content_type=file.content_type, headers=headers)
