"""An admin and a game server, over HTTP."""

import json
import re
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.utils.html import strip_tags

from tests.support.faults.gates import PATIENCE
from tests.support.sites import direct

PASSWORD = "only for these tests"


class Admin:
    def __init__(self, url, username="first"):
        self.url, self._cookies = url, CookieJar()
        self._browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(self._cookies))
        self.post(self._open("/").path, username=username, password=PASSWORD)

    def get(self, path):
        page = self._open(path)
        assert page.path == path, "it was sent elsewhere, perhaps to log in"
        return page.text

    def post(self, path, gate="none", **fields):
        """Returns the page that it leads to."""
        token = next(cookie.value for cookie in self._cookies if cookie.name.endswith("csrftoken"))
        headers = {"Content-Type": MULTIPART_CONTENT, "X-CSRFToken": token, "X-Gate": gate}
        return self._open(path, encode_multipart(BOUNDARY, fields), headers)

    def ratings(self, search):
        """The rating and the number of matches of each player, as the list shows them."""
        table = re.search(r"<table.*</table>", self.get(f"/players/?q={search}"), re.DOTALL)
        assert table, "no player is listed"
        header, *rows = (
            [strip_tags(cell).strip() for cell in re.findall(r"<t[dh]\b.*?</t[dh]>", row, re.DOTALL)]
            for row in re.findall(r"<tr\b.*?</tr>", table[0], re.DOTALL)
        )
        players = (dict(zip(header, row, strict=True)) for row in rows)
        return {row["Id"].removeprefix(search): (row["Rating"], row["Matches"]) for row in players}

    def _open(self, path, body=None, headers=None):
        with self._browser.open(Request(self.url + path, body, headers or {}), timeout=PATIENCE) as page:
            page.path, page.text = page.url.removeprefix(self.url), page.read().decode()
        return page


def report(url, key, body, gate="none"):
    """Sends a result. Returns the status of the answer."""
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json", "X-Gate": gate}
    try:
        with direct.open(
            Request(f"{url}/api/v1/results", json.dumps(body).encode(), headers), timeout=PATIENCE
        ):
            return 200
    except HTTPError as refusal:
        with refusal:
            return refusal.code
