import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.sites import Site, absent

BROWSERS = ["chromium", "chromium-browser", "google-chrome"]


@pytest.fixture(params=["sqlite", "postgresql-and-redis"])
def site(request, tmp_path):
    with Site(tmp_path, distributed=request.param != "sqlite") as installation:
        yield installation


@pytest.fixture
def local_site(tmp_path):
    with Site(tmp_path / "local") as installation:
        yield installation


@pytest.fixture
def page():
    """A Chromium tab. A script error, or a request to another host, fails the test."""
    browser = next(filter(None, map(shutil.which, BROWSERS)), None) or absent("chromium", "install it")
    expect.set_options(timeout=45_000)
    faults = []
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=browser).new_page()
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
        tab.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        yield tab
    assert faults == []
