"""The real server, set up for an HTTPS proxy. The tests send what the proxy would."""

import json
import re
from contextlib import closing
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.https_proxy import https_proxy
from tests.support.pages import log_in
from tests.support.sites import Site

HOST = "ratings.example.org"
FROM_PROXY = {"Host": HOST, "X-Forwarded-Proto": "https"}
UPLOAD = {"Content-Type": "multipart/form-data; boundary=cut"}
MB = 2**20


@pytest.fixture(scope="module")
def public_site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("public")) as site:
        site.env |= {"ELEFRAC_HTTPS": "true", "ELEFRAC_ALLOWED_HOSTS": HOST}
        site.serve()
        yield site


def ask(site, path, headers, body=None, source="127.0.0.1"):
    address = site.url.removeprefix("http://")
    with closing(HTTPConnection(address, timeout=20, source_address=(source, 0))) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers)
        answer = connection.getresponse()
        return answer.status, answer.headers, answer.read().decode()


def test_the_deployment_check_is_clean(public_site):
    assert "no issues" in public_site.run("check", "--deploy", "--fail-level", "WARNING").stdout


def test_plain_http_is_redirected_but_the_health_check_answers(public_site):
    for scheme in ({}, {"X-Forwarded-Proto": "http"}):
        status, headers, _ = ask(public_site, "/login/?next=/", {"Host": HOST} | scheme)
        assert (status, headers["Location"]) == (301, f"https://{HOST}/login/?next=/")
    assert ask(public_site, "/healthz", {})[::2] == (200, "ok")


def test_only_the_proxy_is_believed(public_site):
    try:
        assert ask(public_site, "/login/", FROM_PROXY, source="127.0.0.2")[0] == 301
    except OSError:
        pytest.skip("needs a second loopback address")


def test_a_form_works_through_the_proxy_with_hsts_and_a_secure_cookie(public_site):
    _, headers, page = ask(public_site, "/login/", FROM_PROXY)
    assert headers["Strict-Transport-Security"] == "max-age=31536000"  # for this host alone
    assert "; Secure" in headers["Set-Cookie"]

    token = re.search(r'csrfmiddlewaretoken" value="(\w+)', page)[1]
    form = urlencode({"username": "admin", "password": "wrong", "csrfmiddlewaretoken": token})
    browser = {
        "Cookie": headers["Set-Cookie"].partition(";")[0],
        "Origin": f"https://{HOST}",
        "Content-Type": "application/x-www-form-urlencoded",
    }
    assert "enter a correct username" in ask(public_site, "/login/", FROM_PROXY | browser, form)[2]


@pytest.mark.parametrize(
    ("path", "headers", "size", "cause"),
    [
        ("/api/v1/results", {}, MB + 1, '{"detail": "The body is over the limit of 1,048,576 bytes."}'),
        ("/api/v1/results", UPLOAD | {"Expect": "100-continue"}, 2 * MB, "1,048,576 bytes"),
        ("/login/", {}, 10**12, "1,048,576 bytes"),
        ("/jobs/new/import_matches/", UPLOAD, 102 * MB, "The file is over 100 MB"),
    ],
    ids=["call", "call-that-asks-first", "form", "upload"],
)
def test_an_oversized_body_is_refused_before_any_of_it_is_sent(public_site, path, headers, size, cause):
    status, _, text = ask(public_site, path, FROM_PROXY | headers | {"Content-Length": size}, b"")
    assert (status, cause in text) == (413, True)


@pytest.mark.parametrize("chunked", [False, True])
def test_a_client_that_sends_it_all_first_still_reads_the_refusal(public_site, chunked):
    body = [bytes(MB)] * 30 if chunked else bytes(30 * MB)
    status, _, text = ask(public_site, "/api/v1/results", FROM_PROXY, body)
    assert (status, "1,048,576 bytes" in json.loads(text)["detail"]) == (413, True)


def test_bodies_within_their_limits_reach_the_site(public_site):
    assert ask(public_site, "/api/v1/results", FROM_PROXY, bytes(MB))[0] == 401
    assert ask(public_site, "/jobs/new/import_matches/", FROM_PROXY | UPLOAD, bytes(2 * MB))[0] == 403


def test_an_overlong_address_is_refused(public_site):
    assert ask(public_site, f"/players/?q={'x' * 16384}", FROM_PROXY)[0] == 431


def test_a_browser_logs_in_through_an_https_proxy(public_site, page):
    password = public_site.add_admin("proxied")
    with https_proxy(public_site) as url:
        tab = page.context.browser.new_page(ignore_https_errors=True)
        log_in(tab, SimpleNamespace(url=url), password, "proxied")
        expect(tab.get_by_role("heading", name="Overview")).to_be_visible()
        assert tab.url == f"{url}/"
        assert {c["name"]: c["secure"] for c in tab.context.cookies()} == {
            "csrftoken": True,
            "sessionid": True,
            "sessionid_known_1": True,
        }
        tab.get_by_role("button", name="Log out").click()
        expect(tab.get_by_role("heading", name="Staff login")).to_be_visible()
