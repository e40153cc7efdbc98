"""A throwaway site for a benchmark, of this version or of another."""

import argparse
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import psycopg

# Without -P, a checkout in the current folder would be run in place of the one that PYTHONPATH names.
COMMAND = [sys.executable, "-P", "-m", "elefrac_admin"]
PLAYERS = 500
THIS_CHECKOUT = Path(__file__).resolve().parents[1]


class Installation(NamedTuple):
    checkout: Path
    folder: Path
    env: dict[str, str]

    def run(self, *arguments: object) -> str:
        return subprocess.check_output([*COMMAND, *map(str, arguments)], env=self.env, text=True)


def add_release_argument(parser: argparse.ArgumentParser) -> None:
    def checkout(folder: str) -> Path:
        if not Path(folder, "elefrac_admin").is_dir():
            raise argparse.ArgumentTypeError(f"{folder} is not a checkout")
        return Path(folder).resolve()

    parser.add_argument("--release", type=checkout, metavar="FOLDER", help="a checkout of another version")


def versions(options: argparse.Namespace) -> dict[str, Path]:
    return {"Now": THIS_CHECKOUT} | ({"Release": options.release} if options.release else {})


@contextmanager
def installed(database_url: str = "", checkout: Path = THIS_CHECKOUT) -> Iterator[Installation]:
    with tempfile.TemporaryDirectory() as folder:
        env = {
            name: value for name, value in os.environ.items() if not name.startswith(("ELEFRAC_", "CELERY_"))
        }
        env |= {"ELEFRAC_DATA_DIR": folder, "DATABASE_URL": database_url, "PYTHONPATH": str(checkout)}
        yield Installation(checkout, Path(folder), env)


@contextmanager
def scratch_database(server: str) -> Iterator[str]:
    """Gives the URL of a new database on this PostgreSQL server. With no server it is empty, for SQLite."""
    if not server:
        yield ""
        return
    name = f"elefrac_benchmark_{secrets.token_hex(4)}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(site: Installation, port: int = 0, seconds_to_settle: int = 12) -> Iterator[int]:
    """It waits for the start, and for the nightly jobs that follow it."""
    port = port or free_port()
    with subprocess.Popen([*COMMAND, "serve", "--port", str(port)], env=site.env) as server:
        try:
            time.sleep(seconds_to_settle)
            yield port
        finally:
            server.terminate()


def add_history(site: Installation, matches: int) -> None:
    file = site.folder / "matches.csv"
    file.write_text(site.run("simulate", "--players", PLAYERS, "--matches", matches))
    site.run("import_matches", file)
    site.run("inflate_rd")
