"""A whole site, which lasts for many tests. Each test starts the processes that it wants."""

import csv
import sqlite3
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.faults.clients import PASSWORD
from tests.support.faults.gates import Gate
from tests.support.faults.leagues import League, as_csv
from tests.support.faults.machines import Machine
from tests.support.faults.servers import PostgreSQL, Redis
from tests.support.sites import wait_for

ADD_ADMINS = f"for name in 'first', 'second': User.objects.create_superuser(name, password='{PASSWORD}')"


class Deployment(ExitStack):
    """One machine on SQLite or, if `distributed`, two that share PostgreSQL, Redis and nothing else."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.servers, self._numbers = folder, [], count()
        # Apart from the rest, because a socket's path must be short.
        self._gates = Path(self.enter_context(TemporaryDirectory(prefix="elefrac-gates-")))

    def set_up(self, distributed):
        self.distributed, env = distributed, {"ELEFRAC_TEST_GATES": str(self._gates), "DATABASE_URL": ""}
        if distributed:
            self.redis, self.postgresql = self.enter_context(Redis()), self.enter_context(PostgreSQL())
            self.servers = [self.redis, self.postgresql]
            env |= {"DATABASE_URL": self.postgresql.url, "CELERY_BROKER_URL": self.redis.url}
        names = ["here", "there"] if distributed else ["here"]
        self.machines = [self.enter_context(Machine(self.folder / name, env)) for name in names]
        self.here, self.there = self.machines[0], self.machines[-1]
        self.start_servers()
        self.key = self.here.run("create_api_key", "EU 1").output.strip()
        self.here.evaluate(ADD_ADMINS)
        return self

    def start_servers(self):
        for server in self.servers:
            server.start()

    def start_site(self):
        """The web process here, and any separate worker and scheduler there. Returns the address."""
        if self.distributed:
            self.worker, self.scheduler = self.there.start_worker(), self.there.start_scheduler()
        return self.here.start_web()

    def gate(self, name):
        return Gate(self._gates / name)

    def new_leagues(self, how_many):
        """With the first half of their matches stored and rated."""
        leagues = [League(next(self._numbers)) for _ in range(how_many)]
        self.here.run("import_matches", self.file_of(r for league in leagues for r in league.first_half))
        return leagues

    def file_of(self, results):
        (path := self.here.folder / f"matches-{next(self._numbers)}.csv").write_text(as_csv(results))
        return path

    def sql(self, statement):
        if self.distributed:
            database = self.postgresql.connect()
        else:
            database = sqlite3.connect(self.here.folder / "data/elefrac.sqlite3", 60, isolation_level=None)
        with closing(database):
            cursor = database.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def job(self, page):
        """The status and the attempts of the job on this page."""
        return self.sql(f"SELECT status, attempts FROM jobs_job WHERE id = {page.path.split('/')[2]}")[0]

    def outcome(self, page):
        wait_for(lambda: self.job(page)[0] in ("succeeded", "failed"))
        return self.job(page)

    def last_job(self, kind):
        return self.sql(f"SELECT status FROM jobs_job WHERE kind = '{kind}' ORDER BY id DESC LIMIT 1")[0][0]

    def wait_until_idle(self):
        wait_for(lambda: not self.sql("SELECT 1 FROM jobs_job WHERE status IN ('queued', 'running')"))

    def exported(self, *leagues):
        """What `export_ratings` prints for each, without the league's prefix."""
        _, *rows = csv.reader(self.here.run("export_ratings", "--as-of", "2027-03-01").output.splitlines())
        return [
            sorted(
                [cell.removeprefix(of.prefix) for cell in row] for row in rows if row[0].startswith(of.prefix)
            )
            for of in leagues
        ]
