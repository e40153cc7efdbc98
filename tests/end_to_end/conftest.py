import re
import shutil

import pytest
from filelock import FileLock
from playwright.sync_api import expect, sync_playwright

from tests.support.pages import log_in
from tests.support.sites import Site, absent

BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]


@pytest.fixture(params=["sqlite", "postgresql-and-redis"])
def site(request, tmp_path):
    with Site(tmp_path, distributed=request.param != "sqlite") as installation:
        yield installation


@pytest.fixture
def local_site(tmp_path):
    with Site(tmp_path / "local") as installation:
        yield installation


@pytest.fixture(scope="session")
def built_demo(tmp_path_factory, worker_id):
    """The data of a demo that has started once. Parallel workers share it."""
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent
    with FileLock(shared / "demo.lock"):
        if not (shared / "demo").exists():
            with Site(own / "first-start", migrated=False) as site:
                site.serve("demo")
            (site.folder / "data").rename(shared / "demo")
    return shared / "demo"


@pytest.fixture
def demo(page, local_site, built_demo):
    """A running copy of the demo, with `page` logged in as its admin."""
    site = local_site
    shutil.copytree(built_demo, site.env["ELEFRAC_DATA_DIR"], dirs_exist_ok=True)
    site.env["DATABASE_URL"] = f"sqlite:///{site.folder}/real.sqlite3"
    site.serve("demo")
    site.passwords = dict(re.findall(r"(\w+) +password: (\w+)", site.log("demo")))
    log_in(page, site, site.passwords["admin"])
    return site


@pytest.fixture
def page():
    """A Chromium tab. A script error, or a request to another host, fails the test."""
    browser = next(filter(None, map(shutil.which, BROWSERS)), None) or absent("chromium", "install it")
    expect.set_options(timeout=45_000)
    faults = []
    with sync_playwright() as playwright:
        # An emulated GPU would add a third to each page's cost.
        flags = ["--disable-gpu", "--disable-software-rasterizer"]
        tab = playwright.chromium.launch(executable_path=browser, args=flags).new_page()
        tab.on("pageerror", lambda error: faults.append(error))
        tab.expects_errors = False
        tab.on(
            "console",
            lambda message: _is_fault(message) and not tab.expects_errors and faults.append(message.text),
        )
        tab.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        yield tab
    assert faults == []


def _is_fault(message):
    """Chromium also logs an error page's own status, which a test sees for itself."""
    is_error_page = re.search("status of 40[34]", message.text) and "/static/" not in message.location["url"]
    return message.type == "error" and not is_error_page
