import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from tests.support.killing import run_until_killed
from tests.support.sites import Site, throwaway_postgresql

ARCHIVE = Path(__file__).parents[1] / "released/format_1/simulated-sites.tar.xz"
MATCHES = "SELECT external_id FROM ratings_match"
MIGRATIONS = "SELECT app, name FROM django_migrations"
# Django's own command, as the releases ran it.
AS_RELEASED = """
from django.core.management import call_command
from django.core.management.commands.migrate import Command
call_command(Command())
"""


def before_recording(migration):
    return f'INSERT INTO "django_migrations".*{migration}'


def read(path, query):
    with closing(sqlite3.connect(path)) as file:
        return sorted(file.execute(query))


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return folder / "glicko2"


@pytest.fixture(params=["sqlite", "postgresql"])
def empty_site(request, tmp_path):
    with Site(tmp_path, migrated=False) as site:
        if request.param == "postgresql":
            site.env["DATABASE_URL"] = site.enter_context(throwaway_postgresql())
        yield site


@pytest.fixture
def old_site(empty_site, released):
    if url := empty_site.env["DATABASE_URL"]:
        with psycopg.connect(url) as server:
            server.execute((released / "postgresql.sql").read_text(encoding="utf-8"))
    else:
        shutil.copytree(released / "data", empty_site.sqlite_file.parent)
    return empty_site


def assert_whole(site, released):
    site.run("verify")
    assert sorted(site.sql(MATCHES)) == read(released / "backup.sqlite3", MATCHES)


def test_an_upgrade_is_finished_by_the_next_start_and_its_backup_stays_old(old_site, released):
    old_migrations = read(released / "backup.sqlite3", MIGRATIONS)
    for statement in before_recording("0002_sent_forms"), "CREATE INDEX .*ratings_matchimport":
        run_until_killed(old_site, statement, "serve", "--port", "0")
        assert sorted(old_site.sql(MIGRATIONS)) == old_migrations
    old_site.run("migrate")
    assert_whole(old_site, released)
    (saved,) = old_site.folder.glob("data/backups/*")
    assert read(saved, MIGRATIONS) == old_migrations


def test_a_first_install_and_a_restore_are_finished_by_trying_again(empty_site, released):
    restore = "restore", released / "backup.sqlite3"
    run_until_killed(empty_site, before_recording("'ratings', '0001_initial"), *restore)
    empty_site.run("export_event_points")  # any command sets the site up
    run_until_killed(empty_site, before_recording("0002_sent_forms"), *restore)
    assert list(empty_site.folder.glob("data/.restore-*/copy"))
    empty_site.run(*restore)
    assert_whole(empty_site, released)
    assert not list(empty_site.folder.glob("data/.restore-*"))


def test_a_site_that_a_release_left_half_upgraded_is_mended(old_site, released):
    run_until_killed(old_site, before_recording("0006_playing"), "shell", "-c", AS_RELEASED)
    assert "stopped just after matchmaking.0006_playing" in old_site.run("migrate").stderr
    assert_whole(old_site, released)


@pytest.mark.parametrize("empty_site", ["sqlite"], indirect=True)
def test_an_upgrade_that_fails_is_undone_and_says_what_to_do(old_site):
    before = old_site.sql(MIGRATIONS)
    old_site.sql("CREATE TABLE ratings_matchimport (in_the_way text)")
    done = old_site.run("migrate", check=False)
    assert (done.returncode, old_site.sql(MIGRATIONS)) == (1, before)
    assert "restore the first before-upgrade backup" in done.stderr
