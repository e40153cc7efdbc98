"""What docs/deployment.md and deploy/ give an operator to copy."""

import os
import re
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest

from tests.support.sites import Site, throwaway_postgresql

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs/deployment.md").read_text()


def block(start):
    (found,) = [text for text in re.findall(r"(?ms)^```\w+\n(.*?)^```", GUIDE) if text.startswith(start)]
    return found


def test_the_cron_line_hands_the_settings_to_the_backup_whole(tmp_path):
    tail = "?sslmode=require&application_name=a$b"
    (settings := tmp_path / "env").write_text(
        block("DATABASE_URL").replace("5432/elefrac", f"5432/site{tail}")
    )
    line = block("30 3 * * *").split(maxsplit=6)[-1].replace("/etc/elefrac.env", str(settings))
    show = f"{sys.executable} -c 'import os, sys; print(os.environ[\"DATABASE_URL\"], sys.argv[1])'"
    line = line.replace("/opt/elefrac/bin/elefrac-admin", show)
    done = subprocess.run(["/bin/sh", "-c", line], env={}, capture_output=True, text=True, check=True)
    assert done.stdout.endswith(f"5432/site{tail} backup\n")


def test_a_backup_that_lacks_its_settings_creates_no_database(tmp_path):
    with Site(tmp_path, migrated=False) as site:
        done = site.run("backup", tmp_path / "site.sqlite3", check=False)
    assert (done.returncode, list(tmp_path.rglob("*.sqlite3*"))) == (1, [])
    assert f"There is no site in {tmp_path / 'data/elefrac.sqlite3'}. Check that DATABASE_URL" in done.stderr


def test_nor_does_it_set_up_an_empty_postgresql_database(tmp_path):
    with Site(tmp_path, migrated=False) as site, throwaway_postgresql() as url:
        done = site.run("backup", tmp_path / "site.sqlite3", check=False, DATABASE_URL=url)
        with psycopg.connect(url) as database:
            assert database.execute("SELECT * FROM pg_tables WHERE schemaname = 'public'").fetchall() == []
    assert (done.returncode, "There is no site in the PostgreSQL database" in done.stderr) == (1, True)


@pytest.fixture(params=["the guide", "deploy"])
def service(request, tmp_path):
    """What systemd makes of a unit. A line that is misspelt, misplaced or missing leaves its default."""
    if not shutil.which("systemd-analyze"):
        pytest.skip("needs systemd-analyze")
    text = (
        block("[Service]") if request.param == "the guide" else (ROOT / "deploy/elefrac.service").read_text()
    )
    (unit := tmp_path / "site.service").write_text(
        text.replace("/opt/elefrac/bin/elefrac-admin", "/bin/true")
    )
    in_full = os.environ | {"SYSTEMD_LOG_LEVEL": "debug"}
    done = subprocess.run(["systemd-analyze", "verify", unit], env=in_full, capture_output=True, text=True)
    return dict(re.findall(r"(?m)^\s+(\w+): (.*)$", done.stdout))


def test_serve_fails_while_postgresql_is_still_starting_so_that_it_is_started_again(tmp_path):
    with Site(tmp_path, migrated=False) as site:
        done = site.run("serve", "--port", 0, check=False, DATABASE_URL=f"postgres:///site?host={tmp_path}")
    assert (done.returncode, "The database cannot be used" in done.stderr) == (1, True)


def test_systemd_never_gives_up_on_a_site_that_fails_at_once(service):
    """By default, it gives up after more than five starts in ten seconds."""
    pause = subprocess.check_output(["systemd-analyze", "timespan", service["RestartSec"]], text=True)
    seconds = int(re.search(r"(?m)^\s*[μu]s: (\d+)", pause)[1]) / 1e6
    sixth_start = 5 * seconds
    assert service["Restart"] in ("always", "on-failure")
    assert sixth_start > 10


def test_systemd_lets_nobody_else_into_the_data_folder(service):
    new_file, folder = 0o666 & ~int(service["UMask"], 8), int(service["StateDirectoryMode"], 8)
    assert (new_file | folder) & (stat.S_IRWXG | stat.S_IRWXO) == 0
