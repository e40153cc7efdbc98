"""A throwaway site with a simulated history, for the benchmarks that go through real HTTP."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Without -P, a checkout in the current folder would be run in place of the one that PYTHONPATH names.
COMMAND = [sys.executable, "-P", "-m", "elefrac_admin"]
PLAYERS = 500


class Site:
    def __init__(self, env: dict[str, str]) -> None:
        self.env = env

    def run(self, *arguments: object) -> str:
        return subprocess.check_output([*COMMAND, *map(str, arguments)], env=self.env, text=True)

    @contextmanager
    def serving(self) -> Iterator[int]:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        with subprocess.Popen([*COMMAND, "serve", "--port", str(port)], env=self.env) as server:
            try:
                time.sleep(12)  # for the start, and the nightly jobs that follow it
                yield port
            finally:
                server.terminate()


@contextmanager
def simulated_site(history: int, database_url: str = "", checkout: Path | None = None) -> Iterator[Site]:
    """`checkout` is the folder of another version, to run in place of this one."""
    with tempfile.TemporaryDirectory() as folder:
        env = {
            name: value for name, value in os.environ.items() if not name.startswith(("ELEFRAC_", "CELERY_"))
        }
        env |= {"ELEFRAC_DATA_DIR": folder, "DATABASE_URL": database_url}
        if checkout:
            env["PYTHONPATH"] = str(checkout.resolve())
        site, matches = Site(env), Path(folder, "matches.csv")
        matches.write_text(site.run("simulate", "--players", PLAYERS, "--matches", history))
        site.run("import_matches", matches)
        site.run("inflate_rd")
        yield site
