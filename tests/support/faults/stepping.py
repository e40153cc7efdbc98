"""The half of a gate that is inside the product's processes. `gates` is the other.

A step is a commit, or a write outside a transaction: the only moments at which what is stored can change.
"""

import os
import re
import socket
import threading
from contextlib import suppress
from pathlib import Path

from celery.signals import task_postrun, task_prerun
from django.core.signals import request_finished, request_started
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper

WRITE = re.compile(r"\s*(INSERT|UPDATE|DELETE|CREATE|ALTER|DROP|TRUNCATE)\b", re.IGNORECASE)
# How often progress is saved depends on speed.
PROGRESS = 'UPDATE "jobs_job" SET "stage"'

_this_thread = threading.local()


def begin(name):
    """Waits at each step from now on, if a test has put up a gate of this name."""
    end()
    line = socket.socket(socket.AF_UNIX)
    try:
        line.connect(str(Path(os.environ["ELEFRAC_TEST_GATES"], name)))
    except OSError:
        line.close()
    else:
        _this_thread.line = line


def end(**_):
    if line := vars(_this_thread).pop("line", None):
        line.close()


def install():
    task_prerun.connect(_begin_task)
    task_postrun.connect(end)
    request_started.connect(_begin_request)
    request_finished.connect(end)
    commit, execute = BaseDatabaseWrapper.commit, CursorWrapper._execute_with_wrappers

    def gated_commit(database):
        if vars(database).pop("has_written", False):
            _step()
        commit(database)

    def gated_execute(cursor, sql, *arguments, **options):
        if WRITE.match(sql) and not sql.startswith(PROGRESS):
            if cursor.db.in_atomic_block:
                cursor.db.has_written = True
            else:
                _step()
        return execute(cursor, sql, *arguments, **options)

    def gated_copy(cursor, *arguments, **options):
        if cursor.db.in_atomic_block:
            cursor.db.has_written = True
        else:
            _step()
        return cursor.cursor.copy(*arguments, **options)

    BaseDatabaseWrapper.commit = gated_commit
    CursorWrapper._execute_with_wrappers, CursorWrapper.copy = gated_execute, gated_copy


def _begin_task(task, **_):
    begin(task.name.removeprefix("jobs."))


def _begin_request(environ, **_):
    begin(environ.get("HTTP_X_GATE", "none"))


def _step():
    if line := getattr(_this_thread, "line", None):
        with suppress(OSError):  # the test has taken the gate down
            line.sendall(b"%d\n" % os.getpid())
            line.recv(1)
