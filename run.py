#!/usr/bin/env python3
"""Runs elefrac-admin from a checkout, installing it into `.venv` first if need be.

python run.py demo       any elefrac-admin command
python run.py test       the tests; further arguments go to pytest
python run.py test quick or a feature's name, such as lobbies, for only those tests
python run.py lint       ruff, mypy and the import rules
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(SCRIPTS / "python")
IN_PARALLEL = ["--numprocesses", "auto", "--maxprocesses", "4", "--dist", "worksteal"]
LINTERS = [
    ["ruff", "check"],
    ["ruff", "format", "--check"],
    ["djhtml", "--tabwidth", "2", "--check", "templates"],
    ["mypy"],
    ["lint-imports"],
]


def install(extra: str = "") -> None:
    """Does nothing if this extra was installed from the present pyproject.toml."""
    stamp, wanted = ENVIRONMENT / f"installed-{extra or 'product'}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {ENVIRONMENT} ...", file=sys.stderr)
    if not any(SCRIPTS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True)
    target = f".[{extra}]" if extra else "."
    if subprocess.call([PYTHON, "-m", "pip", "install", "-q", "-e", target], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip's reason is above.")
    stamp.write_bytes(wanted)


def become(command: list[str]) -> int:
    """Replaces this process where the system allows, so that signals reach the command."""
    if os.name != "nt":
        os.execv(command[0], command)
    return subprocess.call(command)


def chosen_tests(arguments: list[str]) -> list[str]:
    """Turns a leading `quick`, or a feature's name, into pytest's arguments for it."""
    first, *rest = arguments or [""]
    if first == "quick":
        listed = (ROOT / "tests" / "slow.txt").read_text().splitlines()
        return [*(f"--ignore=tests/{path}" for path in listed if not path.startswith("#")), *rest]
    if first.isidentifier() and (ROOT / "tests" / first).is_dir():
        return [f"tests/{first}", *rest]
    return arguments


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - any Python may be the one that starts this file
        sys.exit("elefrac-admin needs Python 3.11 or newer.")
    if not arguments:
        sys.exit(__doc__)
    if arguments[0] == "test":
        install("test")
        os.chdir(ROOT)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the tests start hundreds of processes
        return become([PYTHON, "-m", "pytest", *IN_PARALLEL, *chosen_tests(arguments[1:])])
    if arguments[0] == "lint":
        install("lint")
        return max(subprocess.call([str(SCRIPTS / tool), *options], cwd=ROOT) for tool, *options in LINTERS)
    install()
    return become([PYTHON, "-P", "-m", "elefrac_admin", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
