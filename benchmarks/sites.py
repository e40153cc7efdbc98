"""A throwaway site, for the benchmarks that go through real HTTP."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

# Without -P, a checkout in the current folder would be run in place of the one that PYTHONPATH names.
COMMAND = [sys.executable, "-P", "-m", "elefrac_admin"]
PLAYERS = 500


class Installation(NamedTuple):
    folder: Path
    env: dict[str, str]

    def run(self, *arguments: object) -> str:
        return subprocess.check_output([*COMMAND, *map(str, arguments)], env=self.env, text=True)


@contextmanager
def installed(database_url: str) -> Iterator[Installation]:
    with tempfile.TemporaryDirectory() as folder:
        env = {
            name: value for name, value in os.environ.items() if not name.startswith(("ELEFRAC_", "CELERY_"))
        }
        yield Installation(Path(folder), env | {"ELEFRAC_DATA_DIR": folder, "DATABASE_URL": database_url})


@contextmanager
def serving(site: Installation) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([*COMMAND, "serve", "--port", str(port)], env=site.env) as server:
        try:
            time.sleep(12)  # for the start, and the nightly jobs that follow it
            yield port
        finally:
            server.terminate()


def add_history(site: Installation, matches: int) -> None:
    file = site.folder / "matches.csv"
    file.write_text(site.run("simulate", "--players", PLAYERS, "--matches", matches))
    site.run("import_matches", file)
    site.run("inflate_rd")
