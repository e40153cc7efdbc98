"""Real installations, in real processes, on throwaway data."""

import atexit
import os
import secrets
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import psycopg
import pytest

from tests.support.text import Text

POSTGRESQL = os.environ.get("ELEFRAC_TEST_DATABASE_URL", "")
COMMAND = [sys.executable, "-m", "elefrac_admin"]
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def absent(service, remedy):
    """Skips, unless ELEFRAC_TEST_REQUIRE names the service, as it does in CI."""
    stop = pytest.fail if service in os.environ.get("ELEFRAC_TEST_REQUIRE", "") else pytest.skip
    stop(f"needs {service}: {remedy}")


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return outcome


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def throwaway_postgresql(template="template1"):
    if not POSTGRESQL:
        absent("postgresql", "set ELEFRAC_TEST_DATABASE_URL")
    name = f"test_site_{secrets.token_hex(6)}"
    with psycopg.connect(POSTGRESQL, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield urlsplit(POSTGRESQL)._replace(path=f"/{name}").geturl()
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@cache
def _migrated(on_postgresql):
    """An empty site to copy, because migrating takes seconds. Returns its database's name or its file."""
    kept = ExitStack()
    atexit.register(kept.close)
    site = Site(Path(kept.enter_context(TemporaryDirectory())), migrated=False)
    if on_postgresql:
        site.env["DATABASE_URL"] = kept.enter_context(throwaway_postgresql())
    site.run("migrate")
    return site.env["DATABASE_URL"].rpartition("/")[2] or site.sqlite_file


class Site(ExitStack):
    """SQLite with the embedded worker or, if `distributed`, PostgreSQL and Redis with a separate one."""

    def __init__(self, folder, distributed=False, migrated=True):
        super().__init__()
        self.folder, self.distributed, self.sqlite_file = folder, distributed, folder / "data/elefrac.sqlite3"
        folder.mkdir(exist_ok=True)
        self.env = os.environ | {"ELEFRAC_DATA_DIR": str(folder / "data"), "DATABASE_URL": ""}
        self.env["DJANGO_SETTINGS_MODULE"] = "elefrac_admin.settings"
        self.env["OPENBLAS_NUM_THREADS"] = "1"  # its idle threads spin in every process that imports NumPy
        if distributed:
            if not shutil.which("redis-server"):
                absent("redis", "install redis-server")
            template = _migrated(on_postgresql=True) if migrated else "template1"
            self.env["DATABASE_URL"] = self.enter_context(throwaway_postgresql(template))
            port = free_port()
            self.start("redis", ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""])
            self.env["CELERY_BROKER_URL"] = f"redis://127.0.0.1:{port}/0"
        elif migrated:
            self.sqlite_file.parent.mkdir()
            shutil.copy(_migrated(on_postgresql=False), self.sqlite_file)

    def sql(self, query):
        """For polling, which would otherwise start Django each time."""
        url = self.env["DATABASE_URL"]
        with closing(
            psycopg.connect(url, autocommit=True)
            if url
            else sqlite3.connect(self.sqlite_file, 60, isolation_level=None)
        ) as database:
            return database.execute(query).fetchall()

    def run(self, *arguments, check=True, **env):
        done = subprocess.run(
            [*COMMAND, *map(str, arguments)], env=self.env | env, capture_output=True, text=True, timeout=180
        )
        assert not (check and done.returncode), done.stderr
        done.stdout, done.stderr = Text(done.stdout), Text(done.stderr)
        return done

    def evaluate(self, code):
        """Prints from inside the installation, with its models imported."""
        return self.run("shell", "-v", "0", "-c", code).stdout.strip()

    def start(self, name, command):
        log = self.enter_context((self.folder / f"{name}.log").open("w"))
        process = subprocess.Popen(
            command, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=self.folder
        )
        self.callback(_stop, process)
        return process

    def log(self, name):
        return Text((self.folder / f"{name}.log").read_text())

    def serve(self, command="serve", seconds=60):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.server = self.start(command, [*COMMAND, command, "--port", str(port)])
        wait_for(lambda: self._answers(command), seconds)
        if self.distributed:
            celery = [sys.executable, "-m", "celery", "-A", "elefrac_admin"]
            self.start("worker", [*celery, "worker", "--concurrency", "2", "--loglevel", "INFO"])
            self.start("beat", [*celery, "beat"])

    def restart(self):
        """Serves at the same address again, once `serve` has been killed."""
        self.server.wait()
        self.server = self.start("serve", self.server.args)
        wait_for(lambda: self._answers("serve"))

    def add_admin(self, name="admin"):
        password = secrets.token_hex(8)
        self.run("createsuperuser", "--noinput", "--username", name, DJANGO_SUPERUSER_PASSWORD=password)
        return password

    def _answers(self, command):
        assert self.server.poll() is None, self.log(command)
        with suppress(OSError), direct.open(f"{self.url}/healthz", timeout=30) as answer:
            return answer.status == 200


def _stop(process):
    process.terminate()
    try:
        process.wait(15)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
