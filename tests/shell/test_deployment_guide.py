"""What docs/deployment.md tells an operator to copy."""

import re
import subprocess
import sys
from configparser import ConfigParser
from pathlib import Path

import psycopg

from tests.support.sites import Site, throwaway_postgresql

GUIDE = (Path(__file__).parents[2] / "docs/deployment.md").read_text()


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


def test_the_unit_restarts_too_slowly_for_systemd_to_give_up():
    """By default, it gives up after more than five starts in ten seconds."""
    unit = ConfigParser(interpolation=None)
    unit.read_string(block("[Service]"))
    assert unit.getint("Service", "RestartSec") * 5 > 10
    assert unit.getint("Service", "TimeoutStopSec") > 0


def test_both_units_keep_the_data_folder_private():
    for text in block("[Service]"), (Path(__file__).parents[2] / "deploy/elefrac.service").read_text():
        unit = ConfigParser(interpolation=None)
        unit.read_string(text)
        assert (unit["Service"]["StateDirectoryMode"], unit["Service"]["UMask"]) == ("0700", "0077")
