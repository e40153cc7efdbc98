import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.sites import Site, wait_for

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def usual_umask():
    ours = os.umask(0o022)
    yield
    os.umask(ours)


def modes(folder, *patterns):
    return {path.name: path.stat().st_mode & 0o777 for pattern in patterns for path in folder.rglob(pattern)}


def test_a_new_site_in_open_folders_is_private(tmp_path):
    for name in "data", "database", "saved":
        (tmp_path / name).mkdir(0o755)
    with Site(tmp_path, migrated=False) as site:
        site.env["DATABASE_URL"] = f"sqlite:///{tmp_path}/database/site.db"
        site.env["ELEFRAC_BACKUP_DIR"] = str(tmp_path / "saved")
        site.serve()
        site.run("backup", tmp_path / "mine.db")
        nightly = wait_for(lambda: next(tmp_path.glob("saved/backup-*"), None))
        names = "secret-key", "site.db", "site.db-wal", "site.db-shm", "mine.db", nightly.name
        assert modes(tmp_path, *names) == dict.fromkeys(names, 0o600)


def test_files_that_are_already_there_become_private_and_no_others(tmp_path):
    ours = ["elefrac.sqlite3", "elefrac.sqlite3-wal", "elefrac.sqlite3-shm", "secret-key"]
    ours += ["backups/backup-20260101T001000.000000Z.sqlite3", "backups/before-upgrade-to-0.2.0.sqlite3"]
    with Site(tmp_path) as site:
        (tmp_path / "data/backups").mkdir()
        for name in *ours, "backups/notes.txt":
            (tmp_path / "data" / name).touch()
            (tmp_path / "data" / name).chmod(0o644)
        site.run("check")
    expected = {Path(name).name: 0o600 for name in ours} | {"notes.txt": 0o644, "data": 0o755}
    assert modes(tmp_path, *expected) == expected


def test_git_ignores_a_sites_data_and_not_the_code_for_backups(tmp_path):
    data = ["site.sqlite3", "docs/a.sqlite3-wal", "backups/any", "data/secret-key", ".backup-a1b2c3d4/copy"]
    shutil.copy(ROOT / ".gitignore", tmp_path)
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    asked = ["git", "check-ignore", *data, "elefrac_admin/backups/new.py"]
    assert subprocess.run(asked, cwd=tmp_path, capture_output=True, text=True).stdout.split() == data
