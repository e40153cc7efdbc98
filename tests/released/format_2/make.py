"""Has the released code make `simulated-sites.tar.xz` and `migrations.sha256`. Never run it with later code.

Copy `tests/released` into a checkout of 0b7c9f0, install that and `time-machine`, and run there:

    ELEFRAC_TEST_DATABASE_URL=postgres://... python -m tests.released.format_2.make

The archive holds two sites. `team_skill_scores` has every kind of row, and all its matches are right: see
`story.py`. In `astray` the release has got some matches wrong: see `astray.py`. Each is stored as:

    data/            the data folder of a SQLite site
    backup.sqlite3   a backup of it
    postgresql.sql   a dump of a PostgreSQL site that was restored from that backup
    inputs/          the files, the API bodies, and the keys and passwords
    expected.json    what `inspection` found under the released code
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import django
import time_machine
from django.db import connection
from django.test.utils import setup_test_environment

from tests.support.sites import throwaway_postgresql

HERE = Path(__file__).parent
CHECKOUT = HERE.parents[2]
GIVEN, EXPECTED = Path("inputs/given.json"), Path("expected.json")


def make(scratch):
    with tarfile.open(scratch / "archive", "w:xz", preset=9) as archive:
        for name in "team_skill_scores", "astray":
            site = scratch / name
            make_site(site, scratch / f"copies-of-{name}")
            archive.add(site, name)
    shutil.copyfile(scratch / "archive", HERE / "simulated-sites.tar.xz")

    migrations = subprocess.check_output(["git", "ls-files", "*/migrations/0*.py"], cwd=CHECKOUT, text=True)
    digests = {path: hashlib.sha256((CHECKOUT / path).read_bytes()) for path in migrations.split()}
    lines = (f"{digest.hexdigest()}  {path}\n" for path, digest in digests.items())
    (HERE / "migrations.sha256").write_text("".join(lines))


def make_site(site, copies):
    (site / "inputs").mkdir(parents=True)
    step("fill", site, site / "data")
    for needless in "backups", "locks":
        shutil.rmtree(site / "data" / needless, ignore_errors=True)
    with throwaway_postgresql() as url:
        step("move", site, copies / "postgresql", url)
        dump = subprocess.check_output(["pg_dump", "--no-owner", "--rows-per-insert=500", url], text=True)
    # Without its comments and psql's own commands, any driver can run it.
    (site / "postgresql.sql").write_text(re.sub(r"(?m)^(--|\\(un)?restrict ).*\n", "", dump))
    step("look", site, shutil.copytree(site / "data", copies / "sqlite"))


def step(name, site, data, database=""):
    """Runs a step in a process of its own, since settings are read once."""
    env = {"ELEFRAC_DATA_DIR": str(data), "DATABASE_URL": database}
    env["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    command = [sys.executable, "-P", "-m", __spec__.name, name]
    subprocess.run(command, env=os.environ | env, cwd=site, check=True)


def fill():
    from elefrac_admin.backups.services import back_up
    from elefrac_admin.jobs.reporting import unobserved
    from tests.released.format_2 import astray, story
    from tests.released.format_2.community import Community
    from tests.support.history import command

    command("migrate")
    community = Community(GIVEN.parent)
    (astray if Path.cwd().name == "astray" else story).tell(community)
    back_up(Path("backup.sqlite3"), unobserved)
    GIVEN.write_text(json.dumps(community.given, indent=1))


def move():
    from elefrac_admin.shared_key import adopt_shared_key
    from tests.released.format_2.community import lasting_login
    from tests.support.history import command

    command("restore", "backup.sqlite3")
    adopt_shared_key()
    given = json.loads(GIVEN.read_text())
    given["sessions"]["postgresql"] = lasting_login()
    GIVEN.write_text(json.dumps(given, indent=1))


def look():
    from tests.released.inspection import inspect, inspect_matches

    if Path.cwd().name == "astray":
        inspect_matches(EXPECTED)
    else:
        inspect(GIVEN.parent, EXPECTED)
    found = json.loads(EXPECTED.read_text())
    EXPECTED.write_text(json.dumps({part: found[part] for part in found if not part.endswith("_repeats")}))


if __name__ == "__main__" and len(sys.argv) == 1:
    with TemporaryDirectory(prefix="elefrac-") as folder:
        make(Path(folder))
elif __name__ == "__main__":
    # Each step has a time in the past, so that the tests do not depend on when the archive was made.
    work, minute = {"fill": (fill, 0), "move": (move, 5), "look": (look, 10)}[sys.argv[1]]
    with time_machine.travel(datetime(2025, 4, 1, 12, minute, tzinfo=UTC)):
        os.environ["DJANGO_SETTINGS_MODULE"] = "elefrac_admin.settings"
        django.setup()
        setup_test_environment()
        work()
        connection.close()
