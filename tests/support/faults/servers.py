"""PostgreSQL and Redis servers of a test's own, which it may crash."""

import os
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from tests.support.sites import absent, free_port, wait_for


class Server(ExitStack):
    crash_signal = signal.SIGKILL
    user = None

    def __init__(self):
        super().__init__()
        self.port, self.process = free_port(), None
        self.folder = Path(self.enter_context(TemporaryDirectory(prefix="elefrac-server-")))
        self.callback(self.crash)

    def start(self):
        """Does nothing if it is running."""
        if self.process is None:
            with (self.folder / "log").open("a") as log:
                self.process = subprocess.Popen(
                    self.command(), cwd=self.folder, user=self.user, stdout=log, stderr=log
                )
            wait_for(self._is_up)

    def crash(self):
        if self.process:
            self.process.send_signal(self.crash_signal)
            self.process.wait()
            self.process = None

    def _is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(OSError, psycopg.OperationalError), self.connect():
            return True


class Redis(Server):
    """It keeps nothing, so a crash loses every message."""

    def __init__(self):
        if not shutil.which("redis-server"):
            absent("redis", "install redis-server")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port))


class PostgreSQL(Server):
    # An immediate shutdown: every session is cut, and the next start recovers from the log.
    crash_signal = signal.SIGQUIT
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root

    def __init__(self):
        initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        self._initdb = Path(initdb or absent("postgresql", "install its server")).resolve()
        super().__init__()
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        if self.user:
            shutil.chown(self.folder, self.user)
        options = ["-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([initdb, *options], cwd=self.folder, user=self.user, check=True, capture_output=True)

    def command(self):
        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]
        return [self._initdb.with_name("postgres"), *options]

    def connect(self):
        return psycopg.connect(self.url, autocommit=True)
