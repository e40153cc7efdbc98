"""Whether there is room to store anything."""

import sqlite3
import time
from pathlib import Path
from tempfile import TemporaryFile

from django.conf import settings
from django.db import connection

# A write that found no room counts for this long. It is all that can be known of PostgreSQL's disk.
REMEMBERED_SECONDS = 60
_NO_ROOM_ON_SQLITE = {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE}
_NO_ROOM_ON_POSTGRESQL = "53100"

_full_until = 0.0


def note_failure(error: BaseException) -> None:
    global _full_until
    if (
        getattr(error.__cause__, "sqlite_errorcode", None) in _NO_ROOM_ON_SQLITE
        or getattr(error.__cause__, "sqlstate", None) == _NO_ROOM_ON_POSTGRESQL
    ):
        _full_until = time.monotonic() + REMEMBERED_SECONDS


def has_room() -> bool:
    """Says whether the disk could take the largest request.

    It really writes, since free space does not show a quota.
    """
    folders = {settings.DATA_DIR}
    if connection.vendor == "sqlite":
        folders.add(Path(connection.settings_dict["NAME"]).parent)
    try:
        for folder in folders:
            with TemporaryFile(dir=folder) as file:
                file.write(bytes(settings.MAX_BODY_BYTES))
    except OSError:
        return False
    return time.monotonic() >= _full_until
