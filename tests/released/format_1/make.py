"""Has the released code make `simulated-sites.tar.xz`. There should be no need to run it again.

Copy the `tests/released` of 0b7c9f0 into a checkout of d6664bb, install that and `time-machine`, and
run there:

    ELEFRAC_TEST_DATABASE_URL=postgres://... python -m tests.released.format_1.make

For each rating model, the archive holds:

    data/            the data folder of a SQLite site
    backup.sqlite3   a backup of it
    postgresql.sql   a dump of a PostgreSQL site that was restored from that backup
    inputs/          the files, the API bodies, and the keys and passwords
    expected.json    what `inspection` found under the released code
"""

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

ARCHIVE = Path(__file__).with_name("simulated-sites.tar.xz")


def make(scratch):
    for model in "glicko2", "team_skill":
        site, copy = scratch / "sites" / model, scratch / f"copy-of-{model}"
        (site / "inputs").mkdir(parents=True)
        step("fill", site, site / "data")
        for needless in "backups", "locks":
            shutil.rmtree(site / "data" / needless)
        with throwaway_postgresql() as url:
            step("move", site, scratch / "postgresql", url)
            dump = subprocess.check_output(["pg_dump", "--no-owner", "--rows-per-insert=500", url], text=True)
        # Without its comments and psql's own commands, any driver can run it.
        (site / "postgresql.sql").write_text(re.sub(r"(?m)^(--|\\(un)?restrict ).*\n", "", dump))
        step("look", site, shutil.copytree(site / "data", copy))
    with tarfile.open(ARCHIVE, "w:xz", preset=9) as archive:
        for site in sorted((scratch / "sites").iterdir()):
            archive.add(site, site.name)


def step(name, site, data, database=""):
    """In a process of its own, since settings are read once."""
    env = os.environ | {"ELEFRAC_DATA_DIR": str(data), "DATABASE_URL": database}
    env["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    subprocess.run([sys.executable, "-P", "-m", __spec__.name, name], env=env, cwd=site, check=True)


def fill():
    from elefrac_admin.backups.services import back_up
    from elefrac_admin.jobs.reporting import unobserved
    from tests.released.format_1.story import Story
    from tests.support.history import command

    command("migrate")
    story = Story(Path("inputs"))
    story.tell(Path.cwd().name)
    back_up(Path("backup.sqlite3"), unobserved)
    Path("inputs/given.json").write_text(json.dumps(story.given, indent=1))


def move():
    from elefrac_admin.shared_key import adopt_shared_key
    from tests.released.format_1.story import lasting_login
    from tests.support.history import command

    command("restore", "backup.sqlite3")
    adopt_shared_key()
    given = json.loads(Path("inputs/given.json").read_text())
    given["sessions"]["postgresql"] = lasting_login()
    Path("inputs/given.json").write_text(json.dumps(given, indent=1))


def look():
    from tests.released.inspection import inspect

    expected = Path("expected.json")
    inspect("inputs", expected)
    found = json.loads(expected.read_text())
    expected.write_text(json.dumps({part: found[part] for part in found if not part.endswith("_repeats")}))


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
