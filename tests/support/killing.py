"""Runs a real command, which gets `kill -9` just before a chosen SQL statement."""

import os
import re
import signal
import subprocess
import sys

from django.db.backends.utils import CursorWrapper

from elefrac_admin.cli import main


def run_until_killed(site, statement, *arguments):
    """`statement` is a pattern, which is sought in each statement and its parameters."""
    command = [sys.executable, "-P", __file__, statement, *map(str, arguments)]
    done = subprocess.run(command, env=site.env, capture_output=True, text=True, timeout=180)
    assert done.returncode == -signal.SIGKILL, done.stderr


if __name__ == "__main__":
    fatal, execute = re.compile(sys.argv.pop(1)), CursorWrapper._execute_with_wrappers

    def execute_or_die(cursor, sql, params, many, executor):
        if fatal.search(f"{sql} {'' if many else params}"):
            os.kill(os.getpid(), signal.SIGKILL)
        return execute(cursor, sql, params, many, executor)

    CursorWrapper._execute_with_wrappers = execute_or_die
    main()
