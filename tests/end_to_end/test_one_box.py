"""The files in deploy/, with a real Caddy in front."""

import re
import shlex
import shutil
import ssl
import subprocess
from configparser import ConfigParser
from contextlib import closing, suppress
from http.client import HTTPSConnection
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.pages import log_in
from tests.support.sites import COMMAND, absent, free_port, wait_for

DEPLOY = Path(__file__).parents[2] / "deploy"
# Caddy makes its own certificate for localhost. These keep it from changing anything else on the machine.
ONLY_FOR_A_TEST = (
    "{\nadmin off\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n}\n"
)


def test_the_unit_and_the_caddyfile_give_a_site_on_https(local_site, page):
    caddy, site = shutil.which("caddy") or absent("caddy", "install caddy"), local_site
    inner, outer = free_port(), free_port()
    settings = (DEPLOY / "elefrac.env").read_text().replace("ratings.example.org", "my.example.org")
    site.env |= {name: value for name, value in re.findall(r"(\w+)='(.*)'", settings) if "DIR" not in name}
    site.env |= {f"XDG_{kind}_HOME": str(site.folder / "caddy") for kind in ("DATA", "CONFIG")}
    password = site.add_admin()
    site.sqlite_file.parent.chmod(0o755)
    before = site.run("check_site", check=False)
    assert before.returncode == 1
    assert [
        problem
        for problem in ("No worker is alive", "No backup has been made", "chmod 700")
        if problem not in before.stdout
    ] == []
    site.sqlite_file.parent.chmod(0o700)

    unit = ConfigParser(interpolation=None)
    unit.read(DEPLOY / "elefrac.service")
    site.start(
        "serve", [*COMMAND, *shlex.split(unit["Service"]["ExecStart"].replace("8000", str(inner)))[1:]]
    )
    caddyfile = (DEPLOY / "Caddyfile").read_text().replace("ratings.example.org", f"localhost:{outer}")
    (site.folder / "Caddyfile").write_text(ONLY_FOR_A_TEST + caddyfile.replace(":8000", f":{inner}"))
    site.start("caddy", [caddy, "run", "--config", "Caddyfile"])

    def is_healthy():
        with suppress(OSError):
            trusted = ssl.create_default_context(
                cafile=site.folder / "caddy/caddy/pki/authorities/local/root.crt"
            )
            with closing(HTTPSConnection("localhost", outer, context=trusted, timeout=10)) as connection:
                connection.request("GET", "/healthz")
                return connection.getresponse().read() == b"ok"

    wait_for(is_healthy)
    tab = page.context.browser.new_page(ignore_https_errors=True)
    log_in(tab, SimpleNamespace(url=f"https://localhost:{outer}"), password)
    expect(tab.get_by_role("link", name="Name the site")).to_be_visible()
    assert all(cookie["secure"] for cookie in tab.context.cookies())
    wait_for(lambda: site.sql("SELECT 1 FROM jobs_job WHERE kind = 'backup' AND status = 'succeeded'"))
    assert site.run("check_site").stdout.startswith("The folders, disk, database, worker")


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_finds_no_fault_in_the_unit(tmp_path):
    unit = (DEPLOY / "elefrac.service").read_text().replace("/opt/elefrac/bin/elefrac-admin", "/bin/true")
    (tmp_path / "elefrac.service").write_text(unit)
    done = subprocess.run(
        ["systemd-analyze", "verify", tmp_path / "elefrac.service"], capture_output=True, text=True
    )
    assert (done.returncode, [line for line in done.stderr.splitlines() if "elefrac" in line]) == (0, [])
