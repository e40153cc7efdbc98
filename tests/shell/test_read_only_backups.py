import os
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support.sites import COMMAND, Site, throwaway_postgresql

# Modes bind root only once it has given up the right to override them.
BOUND_BY_MODES = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
ADD_A_ROW = "INSERT INTO auth_group (name) VALUES ('Kept')"
FIND_THE_ROW = "SELECT name FROM auth_group WHERE name = 'Kept'"


def run_read_only(site, *arguments):
    data = site.sqlite_file.parent
    usual = {path: path.stat().st_mode for path in (data, *data.rglob("*"))}
    prefix = BOUND_BY_MODES if os.geteuid() == 0 else []
    try:
        for path, mode in usual.items():
            path.chmod(mode & ~0o222)
        assert subprocess.run([*prefix, "touch", data / "new"], capture_output=True).returncode
        return subprocess.run([*prefix, *COMMAND, *arguments], env=site.env, capture_output=True, text=True)
    finally:
        for path, mode in usual.items():
            path.chmod(mode)


def assert_backs_up(site):
    done = run_read_only(site, "backup", saved := site.folder / "saved.sqlite3")
    assert done.returncode == 0, done.stderr
    with closing(sqlite3.connect(saved)) as file:
        assert file.execute(FIND_THE_ROW).fetchall() == [("Kept",)]
    return saved


def test_a_stopped_site_is_backed_up_and_restores(tmp_path):
    with Site(tmp_path / "old") as site, Site(tmp_path / "new") as new:
        site.sql(ADD_A_ROW)
        new.run("restore", assert_backs_up(site))
        assert new.sql(FIND_THE_ROW) == [("Kept",)]
        assert "cannot be written to" in run_read_only(site, "backup", site.folder / "data/in.sqlite3").stderr


@pytest.mark.parametrize("has_index", [True, False])
def test_rows_that_are_only_in_the_log_are_backed_up(tmp_path, has_index):
    with Site(tmp_path) as site, closing(sqlite3.connect(site.sqlite_file, isolation_level=None)) as running:
        running.execute(ADD_A_ROW)
        if not has_index:
            (tmp_path / "data/elefrac.sqlite3-shm").unlink()
        assert_backs_up(site)


def test_a_postgresql_site_is_backed_up(tmp_path):
    with Site(tmp_path, migrated=False) as site, throwaway_postgresql() as url:
        site.env["DATABASE_URL"] = url
        site.run("migrate")
        site.evaluate("Group.objects.create(name='Kept')")
        assert_backs_up(site)
